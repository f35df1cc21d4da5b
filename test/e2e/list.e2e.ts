import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Chat, linesOf } from '../support/chat';
import { useWorkbench } from './support/session';

let code;
useWorkbench((started) => (code = started));

const lines = () => code.view.locator('.finding-list > li:has(.finding)');
const numbers = async () => (await code.view.locator('.row.request .number').allInnerTexts()).join(' ');
const dollarsIn = (text) => [...text.matchAll(/\$([\d.]*\d)/g)].map(([, amount]) => Number(amount));

/** Each of its turns breaks the cache, with another id in the system prompt. */
function withIds(chat, turns) {
  for (let turn = 0; turn < turns; turn++)
    chat
      .change(({ system, records }) => (system[0] = `message_id: ${1000 + records.length}`))
      .ask()
      .send('miss');
  return chat;
}

/** A fix, a pause that is accepted, and a handbook after a greeting, which no change wins back. */
function mixedLog() {
  const { records } = withIds(new Chat(), 4);
  Object.assign(new Chat({ seed: 2, records }), {
    model: 'claude-opus-4-6',
    tools: [],
    system: new Chat({ seed: 2, length: 20_000 }).system,
  })
    .ask()
    .send('miss')
    .ask()
    .send('miss', { after: 4000 });
  const [, handbook] = new Chat({ seed: 3, length: 20_000 }).system;
  for (let visitor = 0; visitor < 5; visitor++) {
    const chat = Object.assign(new Chat({ seed: 4, records }), { model: 'claude-sonnet-4-5' });
    const start = Math.round(JSON.stringify([chat.tools, chat.system]).length / 3.5);
    chat.ask(`Hello from pier ${visitor}.`).send(visitor ? start : 'miss');
    chat.ask(`${handbook}\nQuestion ${visitor}`).send();
  }
  return linesOf(records);
}

test('the fixes add up to what the top promises, and other items stand apart with their reason', async () => {
  await code.openLog('mixed-payload.jsonl', mixedLog());
  await expect
    .poll(() => code.view.locator('.finding .tag:not(.application)').allInnerTexts())
    .toEqual(['Unknown:', 'Accepted:']);
  const [spent, after] = dollarsIn(await code.view.getByText(/ spent\. About /).innerText());
  const fixes = (await code.view.locator('.finding .loss').allInnerTexts()).filter((text) => text.startsWith('−'));
  expect(dollarsIn(fixes.join(' ')).reduce((sum, amount) => sum + amount)).toBeCloseTo(spent - after, 6);
  expect(await code.view.locator('.findings .badge').innerText()).toBe(String(fixes.length));
  expect(await code.view.locator('li.apart').innerText()).toContain('Unknown');

  await lines().filter({ hasText: 'Accepted' }).locator('.finding').click();
  await expect.poll(() => lines().filter({ hasText: 'Accepted' }).innerText()).toContain('Leave it as it is');
});

test('an unknown item opens the diff of its two requests', async () => {
  await code.openLog('unknown-payload.jsonl', mixedLog());
  const unknown = lines().filter({ hasText: 'Unknown' });
  await unknown.hover();
  await unknown.getByRole('button', { name: 'Open the diff' }).click();
  await expect
    .poll(() => code.selectionIn('modified'))
    .toMatchObject({ lead: expect.stringContaining('Hello from pier') });
});

test('a chosen step stays chosen while the log grows, and while a larger one takes its place', async () => {
  const chat = withIds(new Chat(), 3);
  const path = await code.openLog('growing-payload.jsonl', chat.log);
  await lines().filter({ hasText: '1.' }).locator('.finding').click();
  await expect.poll(numbers).toBe('#2 #3');

  withIds(chat, 1);
  const larger = Object.assign(new Chat({ seed: 2, length: 60_000, records: chat.records }), {
    model: 'claude-opus-4-6',
  });
  for (let turn = 0; turn < 3; turn++)
    larger
      .change(({ tools }) => tools.reverse())
      .ask()
      .send('miss');
  appendFileSync(path, linesOf(chat.records.slice(3)));
  await expect
    .poll(() => code.view.locator('.finding[aria-pressed=true]').innerText())
    .toMatch(/^−\$[\d.]+\s+2\.[^]*message_id/);
  await expect.poll(numbers).toBe('#2 #3 #4');
});
