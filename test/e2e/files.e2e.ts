import { appendFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Chat, logWithChange } from '../support/chat';
import { fixture } from '../support/logs';
import { extensionHost } from './support/extension-host';
import { useWorkbench } from './support/session';

let code;
useWorkbench((started) => (code = started));

const headlines = async () => (await code.view.locator('.headlines').innerText()).replace(/\s+/g, ' ');
const copies = () =>
  extensionHost(code.server)
    .openFiles()
    .filter((path) => /prefixbreak-[\da-f-]{36} \(deleted\)$/.test(path));

test('a .gz is followed and diffed, and its copy goes with the last tab', async () => {
  const [first, second] = logWithChange('Sprint 41', 'Sprint 42').split(/(?<=\n)/);
  const path = code.put('packed-payload.jsonl.gz', gzipSync(first));
  await code.command('Prefixbreak: Open Log');
  await code.pick('Browse');
  const input = code.page.locator('.quick-input-widget:visible input[type=text]');
  await expect.poll(() => input.inputValue()).toMatch(/\/$/);
  await input.fill(`${code.server.workspace}/`);
  await code.pick('packed-payload.jsonl.gz');
  await expect.poll(headlines).toContain('1 request ');

  appendFileSync(path, gzipSync(second));
  await code.page.locator('.statusbar-item', { hasText: 'Cache break #2' }).click();
  await expect.poll(() => code.selectionIn('modified')).toMatchObject({ selected: '2' });
  expect(copies()).toHaveLength(1);
  await code.closeAll();
  await expect.poll(copies).toEqual([]);
});

test('an array opens, and its diff comes back after a reload', async () => {
  const lines = logWithChange('Sprint 41', 'Sprint 42').trim().split('\n');
  await code.openLog(
    'array-payload.jsonl',
    JSON.stringify(
      lines.map((line) => JSON.parse(line)),
      null,
      2,
    ),
  );
  await code.selectedRow.click();
  await expect.poll(() => code.selectionIn('modified')).toMatchObject({ selected: '2' });
  await code.reload();
  await code.page.locator('.editor.modified .view-line', { hasText: /Sprint.42/ }).waitFor();
  await expect.poll(headlines).toContain('2 requests');
});

test('a bad pretty-printed record opens at its line in the file', async () => {
  const [first, second] = Chat.warm().records.map((record) => `${JSON.stringify(record, null, 2)}\n`);
  await code.openLog('pretty-payload.jsonl', `${first}{\n  "damaged" 1\n}\n${second}`);
  const line = first.split('\n').length;
  await code.view.getByRole('button', { name: '1 line could not be read' }).click();
  await code.view.getByRole('button', { name: `Line ${line}` }).click();
  await code.page.locator('.statusbar-item', { hasText: `Ln ${line},` }).waitFor();
  await code.page.locator('.view-line', { hasText: 'damaged' }).waitFor();
});

test('a half-written first line is waited for', async () => {
  const { log } = Chat.warm();
  const path = code.put('young-payload.jsonl', log.slice(0, 100));
  await code.openFile(path);
  await expect.poll(() => code.view.getByRole('alert').innerText()).toContain('still being written');
  writeFileSync(path, log);
  await code.request(2).waitFor();
});

test('a link to an OpenClaw log has the usage that is beside its target', async () => {
  const target = fixture('openclaw-cut/logs/anthropic-payload.jsonl');
  await code.openFile(target);
  await code.rows.first().waitFor();
  const expected = await headlines();
  await code.closeAll();

  const link = join(code.server.workspace, 'link-payload.jsonl');
  symlinkSync(target, link);
  await code.openFile(link);
  await expect.poll(headlines).toBe(expected);
});
