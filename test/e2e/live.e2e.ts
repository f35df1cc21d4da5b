import { appendFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { version } from '../../package.json';
import { writeOpenClaw, writeSmallRequests } from '../bench/traffic';
import { Chat, linesOf } from '../support/chat';
import { extensionHost } from './support/extension-host';
import { useWorkbench } from './support/session';

let code;
useWorkbench((started) => (code = started));

const headlines = async () => (await code.view.locator('.headlines').innerText()).replace(/\s+/g, ' ');
const alert = () => code.view.getByRole('alert').innerText();

test('a log outside the workspace is followed, and the view stays put', async () => {
  const chat = Chat.warm();
  for (let turn = 0; turn < 30; turn++) chat.ask().send();
  const path = join(code.server.home, 'live-payload.jsonl');
  writeFileSync(path, chat.log);
  await code.openFile(path);
  await code.view.locator('.row.turn').first().click();
  await code.view.getByRole('treegrid').evaluate((tree) => tree.scrollBy(0, 400));
  await code.request(15).click();
  const placeOnScreen = async () =>
    (await code.request(15).boundingBox()).y - (await code.view.getByRole('treegrid').boundingBox()).y;
  const before = await placeOnScreen();

  // A second conversation adds a level of rows above the screen.
  const other = Chat.warm({ seed: 2, records: chat.records });
  other
    .change(({ system }) => (system[1] += 'New rule.'))
    .ask()
    .send('miss');
  const added = linesOf(chat.records.slice(-3));
  appendFileSync(path, added.slice(0, -500));
  await expect.poll(headlines).toContain('34 requests');
  expect(await code.view.locator('.warning').count()).toBe(0);
  appendFileSync(path, added.slice(-500));
  await expect.poll(headlines).toContain('35 requests');
  await expect.poll(placeOnScreen).toBe(before);
  expect(await code.selectedRow.innerText()).toContain('#15');

  await code.page.locator('.statusbar-item', { hasText: 'Cache break #35' }).click();
  await expect.poll(() => code.selectionIn('modified')).toMatchObject({ selected: 'N' });
  await code.view.getByRole('treegrid').evaluate((tree) => tree.scrollTo(0, 0));
  await expect.poll(() => code.view.locator('.row.turn').first().getAttribute('aria-expanded')).toBe('false');
});

test('the status bar follows each new reading', async () => {
  const chat = Chat.warm();
  const healthy = chat.log;
  const broken = chat
    .change(({ tools }) => tools.pop())
    .ask()
    .send('miss')
    .log.slice(healthy.length);
  const path = await code.openLog('status-payload.jsonl', healthy);
  const announced = () => code.page.locator('.statusbar-item', { hasText: 'Cache break #3' }).count();
  for (const undo of [() => writeFileSync(path, healthy), () => rmSync(path)]) {
    appendFileSync(path, broken);
    await expect.poll(announced).toBe(1);
    undo();
    await expect.poll(announced).toBe(0);
  }
});

test('truncation, deletion and a new file are noticed', async () => {
  const chat = Chat.warm().ask().send();
  const path = await code.openLog('cut-payload.jsonl', chat.log);
  writeFileSync(path, linesOf(chat.records.slice(0, 1)));
  await expect.poll(headlines).toContain('1 request ');
  rmSync(path);
  await expect.poll(alert).toContain('has been deleted');
  writeFileSync(path, chat.log);
  await expect.poll(headlines).toContain('3 requests');
  await code.request(3).waitFor();
});

test('a log over 50 MB opens, diffs, and frees its worker and its file when closed', async () => {
  const path = join(code.server.workspace, 'large-payload.jsonl');
  const { requests, breaks } = writeOpenClaw(path, 80e6);
  await code.openFile(path);
  await expect.poll(headlines).toMatch(new RegExp(`^${requests} requests.* ${breaks} breaks(?!.*so far)`));
  await code.selectedRow.click();
  await expect
    .poll(() => code.selectionIn('modified'))
    .toMatchObject({ lead: expect.stringMatching(/^message_id: 10/), isMarked: true });

  const host = extensionHost(code.server);
  const threads = host.threads();
  await code.closeAll();
  await expect.poll(host.threads).toBeLessThan(threads);
  expect(host.openFiles()).not.toContain(path);
});

test('a long reading shows its progress, and closing the tab stops it', async () => {
  const path = join(code.server.workspace, 'long-payload.jsonl');
  writeSmallRequests(path, 100_000);
  await code.openFile(path);
  await expect.poll(headlines).toContain('so far');
  await expect.poll(() => code.view.getByRole('progressbar').getAttribute('aria-valuenow')).toMatch(/^[1-9]\d?$/);

  const host = extensionHost(code.server);
  const threads = host.threads();
  expect(host.openFiles()).toContain(path);
  await code.closeAll();
  await expect.poll(host.threads).toBeLessThan(threads);
  expect(host.openFiles()).not.toContain(path);
});

test('of 100,000 requests, only the rows on screen are in the page', async () => {
  const path = join(code.server.workspace, 'many-payload.jsonl');
  writeSmallRequests(path, 100_000);
  await code.openFile(path);
  await expect.poll(headlines, { timeout: 90_000 }).toMatch(/^100,000 requests(?!.*so far)/);
  await code.view.getByRole('treegrid').focus();
  await code.page.keyboard.press('End');
  const rowsBelowSelected = async () =>
    (await code.view.getByRole('treegrid').getAttribute('aria-rowcount')) -
    (await code.selectedRow.getAttribute('aria-rowindex'));
  await expect.poll(rowsBelowSelected).toBe(0);
  expect(await code.rows.count()).toBeLessThan(80);
  expect(await code.view.locator('.bar').count()).toBeLessThan(250);
});

test('when the worker dies, the editor says so and reloads', async () => {
  const worker = join(code.server.extensions, `prefixbreak.prefixbreak-${version}`, 'dist', 'worker.js');
  renameSync(worker, `${worker}.gone`);
  try {
    await code.openFile(code.put('dead-payload.jsonl', Chat.warm().log));
    await expect.poll(alert).toContain('has stopped');
  } finally {
    renameSync(`${worker}.gone`, worker);
  }
  await code.view.getByRole('button', { name: 'Reload' }).click();
  await code.request(2).waitFor();
});
