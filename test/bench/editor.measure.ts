import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packExtension } from '../e2e/support/tiny-extension';
import { useWorkbench } from '../e2e/support/session';
import { Chat, linesOf } from '../support/chat';
import { sessionAt } from '../support/logs';
import { bringIntoMemory, median, print } from './figures';
import { writeOpenClaw, writeSmallRequests } from './traffic';

const ROUNDS = 5;
const PROBE = {
  name: 'pause-probe',
  main: 'probe.js',
  activationEvents: ['onStartupFinished'],
  capabilities: { untrustedWorkspaces: { supported: true } },
};

let code;
useWorkbench((started) => (code = started), {
  prepare: async ({ root, install }) =>
    install(await packExtension(root, PROBE, { 'probe.js': readFileSync('test/bench/pause-probe.cjs') })),
});

const ms = (value) => `${value.toFixed(0)} ms`;
const spread = (values) => `${ms(median(values))} (worst ${ms(Math.max(...values))})`;
const pathOf = (name) => join(code.server.workspace, name);

async function timed(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** Waiting on a locator backs off to half a second between looks, which would be measured too. */
const soon = (look) => expect.poll(look, { interval: 15, timeout: 120_000 });
const inView = (selector) =>
  code.page
    .frames()
    .at(-1)
    .evaluate((found) => document.querySelector(found)?.textContent ?? '', selector)
    .catch(() => '');
const wholeLog = (requests) =>
  soon(() => inView('.headlines')).toMatch(new RegExp(`^${requests.toLocaleString('en')} requests(?!.*so far)`));

function longestPauseSince(start) {
  const pauses = readFileSync(join(code.server.home, 'pauses'), 'utf8').trim().split('\n');
  return Math.max(
    0,
    ...pauses.map((line) => line.split(' ').map(Number)).map(([end, length]) => (end > start ? length : 0)),
  );
}

async function timeAppends(path, requests) {
  const chat = new Chat({ seed: 9 });
  const lags = [];
  for (let round = 1; round <= ROUNDS; round++) {
    const line = linesOf(chat.ask().send().records.slice(-1));
    appendFileSync(path, line);
    lags.push(await timed(() => wholeLog(requests + round)));
  }
  return lags;
}

test('1 GB in the editor', async () => {
  const path = pathOf('large-payload.jsonl');
  const { requests } = writeOpenClaw(path, 1e9);
  const [firstRows, whole, start] = [[], [], Date.now()];
  for (let round = 0; round < ROUNDS; round++) {
    if (round > 0) await code.closeAll();
    bringIntoMemory(path);
    const entry = await code.quickOpen(path, 'large-payload.jsonl');
    await entry.hover();
    firstRows.push(
      await timed(() => code.page.keyboard.press('Enter').then(() => soon(() => inView('.rows .row')).not.toBe(''))),
    );
    whole.push(firstRows.at(-1) + (await timed(() => wholeLog(requests))));
  }
  print('Editor, 1 GB: first rows', spread(firstRows), 'within 1 s', median(firstRows) <= 1000);
  print('  all rows', spread(whole));

  const clicks = [];
  await code.command('Prefixbreak: Next Break');
  for (let round = 0; round < ROUNDS; round++) {
    await soon(() => code.selectionIn('modified')).not.toBeNull();
    const title = await code.activeTab.innerText();
    clicks.push(
      await timed(async () => {
        await code.page.keyboard.press('F8');
        await soon(() => code.activeTab.innerText()).not.toBe(title);
        await soon(() => code.selectionIn('modified')).toMatchObject({ isMarked: true });
      }),
    );
  }
  print('  Next Break to a marked diff, with VS Code’s time', spread(clicks));
  const lags = await timeAppends(path, requests);
  print('  an appended line shows after', spread(lags), 'within 1 s', median(lags) <= 1000);
  const pause = longestPauseSince(start);
  print('  longest pause of the extension host', ms(pause), 'under 100 ms', pause < 100);
});

test('our part of a click', async () => {
  const path = pathOf('large-payload.jsonl');
  const session = await sessionAt(path);
  const tokensOf = ({ value }) => Number(session.costCard(value).lines[1].tokens.replace(/\D/g, ''));
  const largest = session
    .divergencePicks('')
    .sort((a, b) => tokensOf(b) - tokensOf(a))
    .slice(0, ROUNDS);
  const durations = [];
  for (const { value } of largest) {
    durations.push(
      await timed(() => {
        const { left, right } = session.tabForBreak(value);
        expect([left, right].map(({ spec }) => session.document(spec).text.length > 500_000)).toEqual([true, true]);
      }),
    );
  }
  print(
    'Both sides of a diff, largest requests (to 700 KB)',
    spread(durations),
    'under 100 ms',
    median(durations) < 100,
  );
});

test('100,000 requests in the editor', async () => {
  const path = pathOf('many-payload.jsonl');
  writeSmallRequests(path, 1e5);
  await code.openFile(path);
  print('Editor, 100,000 requests: all rows', ms(await timed(() => wholeLog(1e5))));
  const rows = await code.rows.count();
  print('  rows in the page', String(rows), 'only those near the screen', rows < 100);
  const lags = await timeAppends(path, 1e5);
  print('  an appended line shows after', spread(lags), 'within 1 s', median(lags) <= 1000);
});
