import axe from 'axe-core';
import { expect, test } from 'vitest';
import { Chat, logWithChange } from '../support/chat';
import { useWorkbench } from './support/session';
import { WIDE } from './support/workbench';

let code;
useWorkbench((started) => (code = started));

const button = (name) => code.view.getByRole('button', { name });
const numbers = async () => (await code.view.locator('.row.request .number').allInnerTexts()).join(' ');
const tooltip = async () => (await code.view.getByRole('tooltip').innerText()).replace(/\s+/g, ' ');

test('the sample opens on its costliest break, with totals, findings and hashes, in Restricted Mode', async () => {
  await code.openSample();
  await expect.poll(() => code.page.locator('.statusbar').innerText()).toContain('Restricted Mode');
  expect(await code.selectedRow.innerText()).toMatch(/#2[^]*Tools changed[^]*263\s+178,577\s+0\s+\$0\.67/);
  expect(await code.selectedRow.locator('mark').count()).toBe(2);
  expect(await code.request(3).locator('mark').count()).toBe(0);
  expect(await code.view.locator('.row.turn').nth(1).innerText()).toMatch(/overbooked\?\s+468,045\s+432,404\s+\$1\.89/);
  expect(await code.view.locator('.findings li').first().innerText()).toMatch(/^−\$0\.74\s+1\./);
});

test('hovering a request, a turn or a bar breaks its cost down', async () => {
  await code.openSample();
  await code.request(2).hover();
  await expect.poll(tooltip).toContain('Cache write 178,577 × $3.75/M = $0.6697');
  expect(await tooltip()).toMatch(
    /Cache write, 1h 0 × \$6\.00\/M[^]*Total \$0\.67\d\d On a hit \$0\.06\d\d Lost \$0\.6096/,
  );
  await code.view.locator('.row.turn').nth(1).hover();
  await expect.poll(tooltip).toContain('Cache read 432,404 × $0.30/M = $0.1297');
  await code.view.locator('.bar').nth(4).hover();
  await expect.poll(tooltip).toMatch(/^#5 /);
});

test('the keyboard walks and folds the tree, shows costs, and opens a break', async () => {
  await code.openSample();
  await code.request(1).click();
  const press = (key) => code.page.keyboard.press(key);
  await press('End');
  await expect.poll(() => code.selectedRow.innerText()).toContain('12850');
  await press('Home');
  await expect.poll(() => code.selectedRow.innerText()).toContain('Conversation 1');
  await press('ArrowDown');
  await press('ArrowLeft');
  await expect.poll(() => code.selectedRow.getAttribute('aria-expanded')).toBe('false');
  await expect.poll(numbers).toMatch(/^#2 /);
  await press('ArrowDown');
  await press('ArrowRight');
  await expect.poll(tooltip).toMatch(/^#2 /);
  await press('Enter');
  await expect.poll(() => code.selectionIn('modified')).toMatchObject({ selected: 's' });
});

test('a bar selects its row, and the prompt map shows where the read ended', async () => {
  await code.page.setViewportSize(WIDE);
  await code.openSample();
  expect(await code.view.locator('.bar .flag').count()).toBe(6);
  expect(await code.view.locator('.bar.idle').count()).toBe(1);
  await code.view.locator('.bar').nth(4).click();
  await expect.poll(() => code.selectedRow.innerText()).toContain('#5');
  const map = code.view.getByRole('group', { name: 'Prompt map' });
  await expect.poll(() => map.innerText()).toMatch(/tools[^]*system[^]*messages[^]*36\.7k read[^]*143k written/);
  expect(await map.locator('.pins .breakpoint').count()).toBe(3);
});

test('filters, findings, sorting and folding narrow the tree', async () => {
  await code.openSample();
  await button('Breaks only').click();
  await expect.poll(numbers).toBe('#2 #5 #6 #9 #10 #12');
  await code.view.getByRole('textbox').fill('bicycles');
  await expect.poll(numbers).toBe('#9');
  await button('Show all').click();

  await button(/^Filter by /).click();
  await code.view.getByRole('combobox', { name: 'Cause' }).selectOption('compaction');
  await expect.poll(numbers).toBe('#5 #6');
  await button('Show all').click();
  await code.view.getByRole('combobox', { name: 'Application' }).selectOption({ index: 2 });
  await expect.poll(numbers).toBe('#7 #8 #9 #10 #11 #12');
  await button('Show all').click();
  await code.view.getByRole('combobox', { name: 'Conversation' }).selectOption({ index: 1 });
  await expect.poll(numbers).toBe('#1 #2 #3 #4 #5 #6');
  await button('Show all').click();

  await button(/message_id.*changed from/).click();
  await expect.poll(numbers).toBe('#9 #10 #12');
  await button('Show all').click();
  await button('Collapse all').click();
  await expect.poll(() => code.rows.count()).toBe(2);
  await button('Expand all').click();
  await expect.poll(numbers).toMatch(/^#1 #2 #3 /);
  await button('Sort by cost').click();
  await expect.poll(numbers).toMatch(/^#2 #6 #5 /);
});

test('the state of the view survives another tab and a reload', async () => {
  await code.openSample();
  await button('Breaks only').click();
  await code.view.locator('.row.conversation').first().click();
  await expect.poll(numbers).toBe('#9 #10 #12');
  await code.openFile(code.put('notes.txt', 'notes'));
  await expect.poll(() => code.activeTab.innerText()).toContain('notes.txt');
  await code.page.locator('.tab', { hasText: 'sample-payload' }).click();
  await expect.poll(numbers).toBe('#9 #10 #12');
  await code.reload();
  await expect.poll(numbers).toBe('#9 #10 #12');
  expect(await code.selectedRow.innerText()).toContain('Conversation 1');
  await code.waitForExtension();
});

test('the filter finds what the tree shows, unfolds it, and counts only that', async () => {
  await code.openSample();
  await button('Collapse all').click();
  const filter = code.view.getByRole('textbox');
  await filter.fill('Turn 3');
  await expect.poll(numbers).toBe('#10 #11');
  await filter.fill('char 16,086');
  await expect.poll(numbers).toBe('#2');
  expect(await code.view.locator('.row.turn').innerText()).toMatch(/1 of 5\s+178,577\s+0\s+\$0\.67/);
});

test('a finding or a bar keeps the filters, and the selected row stays in view', async () => {
  await code.openSample();
  const filter = code.view.getByRole('textbox');
  await filter.fill('sonnet-4-6');
  await code.view.locator('.finding', { hasText: 'old tool result' }).click();
  await expect.poll(numbers).toBe('#5 #6');
  await code.view.locator('.bar').last().click();
  await expect.poll(numbers).toBe('#5 #6 #12');
  expect(await filter.inputValue()).toBe('sonnet-4-6');
  expect(await code.view.getByRole('status').innerText()).toContain('Showing 2 of 12');

  const expectInView = async (order) => {
    await expect.poll(numbers).toMatch(order);
    const [row, tree] = [await code.selectedRow.boundingBox(), await code.view.getByRole('treegrid').boundingBox()];
    expect(row.y).toBeGreaterThan(tree.y);
    expect(row.y + row.height).toBeLessThanOrEqual(tree.y + tree.height + 1);
  };
  await button('Show all').click();
  await expectInView(/#7 #8 #9 #10 #11 #12/);
  await button('Sort by cost').click();
  await expectInView(/^#2 #6 #5/);
});

test('the tree has the focus at first and on return, with a menu and a cost card for its selection', async () => {
  const hasFocus = () => code.view.getByRole('treegrid').evaluate((tree) => tree.matches(':focus'));
  await code.openSample();
  await expect.poll(hasFocus).toBe(true);
  await code.view.locator('.findings').getByRole('button', { name: 'Open the diff' }).nth(1).click();
  await expect.poll(() => code.selectionIn('modified')).toMatchObject({ selected: 's' });
  await code.page.locator('.editor-group-container.locked').waitFor();
  await code.command('View: Focus First Editor Group');
  await expect.poll(hasFocus).toBe(true);

  await code.page.keyboard.press('ArrowDown');
  await code.page.keyboard.press('ArrowLeft');
  await expect.poll(tooltip).toMatch(/^#2 /);
  await expect.poll(() => code.selectedRow.innerText()).toContain('#2');
  await code.page.keyboard.press('ArrowLeft');
  await expect.poll(tooltip).toMatch(/^Turn 2 /);
  await code.page.keyboard.press('ArrowUp');
  await code.page.keyboard.press('Shift+F10');
  await code.menu('Show Request');
  await expect.poll(() => code.activeTab.innerText()).toContain('Request #1');
});

test('minor findings are folded away behind their sum, and unfold on a click', async () => {
  const chat = Chat.warm().ask();
  chat.send(chat.cached - 400);
  chat
    .change(({ tools }) => tools.pop())
    .ask()
    .send('miss');
  await code.openLog('minor-payload.jsonl', chat.log);
  const findings = () => code.view.locator('.finding').allInnerTexts();
  const fold = button(/^Too small to act on: \$0\.001 in 1 request/);
  expect(await findings()).toEqual([expect.stringContaining('was removed')]);
  expect(await code.view.locator('.findings .badge').innerText()).toBe('1');

  await fold.click();
  await expect
    .poll(findings)
    .toEqual([expect.stringContaining('was removed'), expect.stringContaining('The cache missed')]);
  await code.view.locator('.finding').last().click();
  await expect.poll(numbers).toBe('#3');
  await fold.click();
  await expect.poll(findings).toHaveLength(1);
});

test('minor findings start unfolded if they alone make the log lose money', async () => {
  const chat = Chat.warm();
  chat.change(({ messages }) => (messages.at(-1).content[0].content += ' edited')).ask();
  await code.openLog('only-minor-payload.jsonl', chat.send(chat.cached - 200).log);
  expect(await code.view.locator('.health').innerText()).toMatch(/^Losing money/);
  expect(await button(/^Too small to act on/).getAttribute('aria-expanded')).toBe('true');
  expect(await code.view.locator('.finding').count()).toBe(1);
});

test('markup in a log stays text', async () => {
  const markup = '<img src=x onerror=alert(1)>';
  const chat = new Chat();
  chat.model = markup;
  await code.openLog(
    'markup-payload.jsonl',
    chat.ask(markup).send('miss').log + logWithChange('<b>a</b>', `<i>${markup}`),
  );
  expect(await code.view.locator('.row.turn').first().innerText()).toContain(markup);
  expect(await code.request(1).innerText()).toContain('unpriced');
  expect(await code.view.locator('img').count()).toBe(0);
});

test('a price in the settings prices an unknown model at once, and a wrong entry beside it is named', async () => {
  const chat = new Chat();
  chat.model = 'ferry-1';
  await code.openLog('priced-payload.jsonl', chat.ask().send('miss').log);
  expect(await code.request(1).innerText()).toContain('unpriced');
  await code.configure({
    'prefixbreak.prices': {
      'ferry-1': { input: 1000, cacheRead: 100, output: 0 },
      'ferry-2': { input: 1, cacheRead: 1, output: 1, cacheWrite: 2 },
    },
  });
  await code.page.locator('.notification-toast', { hasText: '"ferry-2" has the unknown key "cacheWrite"' }).waitFor();
  await expect.poll(() => code.request(1).innerText()).toMatch(/2,326\s+0\s+\$2\.91$/);
});

test.each([
  ['Default Dark Modern', 'vscode-dark'],
  ['Default Light Modern', 'vscode-light'],
  ['Default High Contrast', 'vscode-high-contrast'],
  ['Default High Contrast Light', 'vscode-high-contrast-light'],
])('axe finds no violation in %s', async (theme, kind) => {
  await code.configure({ 'workbench.colorTheme': theme });
  await code.page.setViewportSize(WIDE);
  await code.openLog(
    'axe-payload.jsonl',
    `stray text\n${logWithChange('id: 1', 'id: 2')}${Chat.warm({ seed: 2 }).ask().send('unlogged').log}`,
  );
  const body = code.view.locator('body');
  await expect.poll(() => body.getAttribute('data-vscode-theme-kind')).toBe(kind);
  await button(/^Filter by /).click();
  await code.view.locator('.prompt-map').waitFor();
  await body.evaluate((_, source) => void (0, eval)(source), axe.source);
  const violations = () =>
    body.evaluate(async () =>
      (await globalThis.axe.run()).violations.map(
        ({ id, nodes }) => `${id}: ${nodes.map((node) => `${node.target} ${node.any[0]?.message}`)}`,
      ),
    );
  expect(await violations()).toEqual([]);
  await code.view.getByRole('treegrid').focus();
  await code.page.keyboard.press('ArrowDown');
  await code.view.getByRole('tooltip').waitFor();
  expect(await violations()).toEqual([]);
  await code.page.keyboard.press('Escape');
  await code.resizeView(400, 600);
  expect(await violations()).toEqual([]);
});
