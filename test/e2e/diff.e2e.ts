import { beforeEach, describe, expect, test } from 'vitest';
import { Chat, logWithChange } from '../support/chat';
import { fixture } from '../support/logs';
import { useWorkbench } from './support/session';
import { LAPTOP, WIDE } from './support/workbench';

let code;
useWorkbench((started) => (code = started));

/** An inline diff has no selection on the left. Its old text is drawn above the new. */
async function expectSelected(left, right, oldText = left) {
  await expect.poll(() => code.selectionIn('modified')).toMatchObject({ selected: right, isMarked: true });
  if (code.page.viewportSize().width === LAPTOP.width)
    await expect.poll(() => code.removedOnScreen()).toContain(oldText);
  else await expect.poll(() => code.selectionIn('original')).toMatchObject({ selected: left, isMarked: true });
}

const breakRows = () => code.view.locator('.row.break');
const tabTitle = () => code.activeTab.innerText();

test('a click on a break selects the first divergent character, beside the log', async () => {
  await code.openLog('anthropic-payload.jsonl', { copyOf: fixture('openclaw-exact/logs/anthropic-payload.jsonl') });
  await breakRows().first().click();
  await expectSelected('7', '8', 'message_id: 12847');
  expect((await code.selectionIn('modified')).lead).toBe('message_id: 1284');
  expect(await code.page.locator('[id="status.editor.selection"]').innerText()).toContain('Col 17 (1 selected)');
  expect(await tabTitle()).toContain('#2 ↔ #3 system[1]');
  expect(await code.rows.first().isVisible()).toBe(true);
});

const LONG_LINE = 'one long line of words '.repeat(2000).slice(0, 40_000);
const tall = (word) => Array.from({ length: 150 }, (_, line) => `${word} line ${line}`).join('\n');

/** A log whose last request follows an edit. `first` prepares what the edit then changes. */
function logOfEdit(edit, first = () => {}) {
  const chat = new Chat().change(first).ask(`The oldest question\n${tall('old')}`);
  return chat.send('miss').ask().send().ask().send().change(edit).ask().send('miss').log;
}
const schema = (fields) => (chat) => Object.assign(chat.tools[1].input_schema, fields);

/** As an agent's real tools are: each is taller than the screen, and their schemas have many lines in common. */
function largeTools(chat) {
  const field = (tool, index) => [`${tool}_${index}`, { type: 'string', description: `Field ${index} of ${tool}.` }];
  chat.tools = ['read', 'exec', 'process', 'browser', 'canvas'].map((name, order) => {
    const fields = Array.from({ length: 15 + 6 * order }, (_, index) => field(name, index));
    const nested = (part) => ({ type: 'object', properties: Object.fromEntries(part) });
    const properties = { request: nested(fields.slice(5)), action: nested(fields.slice(0, 5)) };
    return { name, description: `Runs ${name}.`, input_schema: { type: 'object', properties } };
  });
}
const heading = (tool) => expect.stringMatching(new RegExp(`^tool . ${tool}$`));

function swapKeys({ tools: [, , , { input_schema: schema }] }) {
  const { request, action } = schema.properties;
  schema.properties = { action, request };
}

/** A name, a log, what is selected on the left and on the right, and the old text that an inline diff must show. */
const CHANGES = [
  [
    'swapped tools',
    logOfEdit(({ tools }) => tools.splice(1, 2, tools[2], tools[1]), largeTools),
    heading('exec'),
    heading('process'),
    '· exec',
  ],
  [
    'the first tool moved last',
    logOfEdit(({ tools }) => tools.push(tools.shift()), largeTools),
    heading('read'),
    heading('exec'),
    '· read',
  ],
  [
    'the last tool moved first',
    logOfEdit(({ tools }) => tools.unshift(tools.pop()), largeTools),
    heading('read'),
    heading('canvas'),
    '· read',
  ],
  ['swapped keys', logOfEdit(swapKeys, largeTools), 'request', 'action', 'request:'],
  [
    'a large removed tool',
    logOfEdit(({ tools }) => tools.splice(2, 1), largeTools),
    heading('process'),
    '▼ removed',
    '· process',
  ],
  [
    'a large added tool',
    logOfEdit(({ tools }) => tools.splice(2, 0, { ...tools[4], name: 'tides' }), largeTools),
    '▼ added',
    heading('tides'),
    '',
  ],
  [
    'swapped paragraphs',
    logWithChange(`\n${tall('one')}\n${tall('two')}`, `\n${tall('two')}\n${tall('one')}`),
    'o',
    't',
    'one line 0',
  ],
  [
    'removed messages',
    logOfEdit(({ messages }) => messages.splice(0, 2)),
    'user',
    '▼ removed',
    '━━ userThe oldest question',
  ],
  [
    'removed lines',
    logWithChange(`\n${tall('gone')}\n${tall('kept')}`, `\n${tall('kept')}`),
    'g',
    '▼ removed',
    'gone line 0',
  ],
  [
    'an added tool',
    logOfEdit(({ tools }) => tools.unshift({ name: 'tides', description: tall('new') })),
    '▼ added',
    expect.stringMatching(/^tool . tides$/),
    '',
  ],
  ['a tall replacement', logWithChange(`\n${tall('before')}`, `\n${tall('after')}`), 'b', 'a', 'before line 0'],
  [
    'a digit of a number',
    logOfEdit(schema({ maxItems: 12848 }), schema({ maxItems: 12847 })),
    '7',
    '8',
    'maxItems: 12847',
  ],
  ['an added key', logOfEdit(schema({ title: 'Booking' })), '▼ added', 'title', ''],
  ['column 40,000', logWithChange(`${LONG_LINE}X ${LONG_LINE}`, `${LONG_LINE}Y ${LONG_LINE}`), 'X', 'Y', 'X'],
];

describe.each([
  ['on a laptop', LAPTOP],
  ['on a wide screen', WIDE],
])('%s', (_, size) => {
  beforeEach(() => code.page.setViewportSize(size));

  test.each(CHANGES)('the diff opens on %s', async (name, log, left, right, oldText) => {
    await code.openLog(`${name.replace(/\W/g, '')}-payload.jsonl`, log);
    await breakRows().first().click();
    await code.page
      .locator('.monaco-diff-editor :is(.line-insert, .line-delete)')
      .first()
      .waitFor({ state: 'attached' });
    await expectSelected(left, right, oldText);
  });

  test('later diffs and further divergences land as well as the first, in one pane', async () => {
    await code.openSample();
    await breakRows().nth(0).click();
    await expectSelected('d', 's', 'delete, edit');
    await breakRows().nth(1).click();
    await expectSelected('-', '#', '- Inline buttons');
    await code.request(5).click();
    await expectSelected('5', '[', '5107');
    expect(await code.page.locator('.tab').count()).toBe(2);
  });
});

test.each([
  ['a trailing space', 'Be brief.\nBe kind.', 'Be brief. \nBe kind.', '', ' '],
  ['CRLF against LF', 'Be brief.\nBe kind.', 'Be brief.\r\nBe kind.', '', '␍'],
  ['a zero-width character', 'Be brief.', 'Be \u200bbrief.', 'b', '⟨U+200B⟩'],
  ['Chinese text', '末班船九点出发', '末班船十点出发', '九', '十'],
  ['two emoji', 'Mood: 😀 today', 'Mood: 😁 today', '😀', '😁'],
])('the diff shows %s', async (name, before, after, left, right) => {
  await code.page.setViewportSize(WIDE);
  await code.openLog(`${name.replace(/\W/g, '')}-payload.jsonl`, logWithChange(before, after));
  await breakRows().first().click();
  await expectSelected(left, right);
  await code.page.locator('.monaco-diff-editor .char-insert').first().waitFor({ state: 'attached' });
});

test('the user can scroll away from the mark', async () => {
  await code.openLog('scroll-payload.jsonl', logWithChange(`\n${tall('line')} 1`, `\n${tall('line')} 2`));
  await breakRows().first().click();
  await expectSelected('1', '2');
  await code.page.locator('.monaco-diff-editor .editor.modified').hover();
  for (let notch = 0; notch < 20; notch++) await code.page.mouse.wheel(0, -120);
  await expect.poll(() => code.selectionIn('modified')).toBeNull();
});

test('four quick presses of F8 move four breaks', async () => {
  await code.openSample();
  await code.request(1).click();
  for (let press = 0; press < 4; press++) await code.page.keyboard.press('F8', { delay: 200 });
  await expect.poll(tabTitle).toContain('↔ #9 ');
  await expectSelected('7', '8');
  expect(await code.selectedRow.innerText()).toContain('#9');
});

test('commands in a comparison act on its divergence, and on the side with the cursor', async () => {
  await code.page.setViewportSize(WIDE);
  await code.openSample();
  await code.request(4).click();
  await code.command('Prefixbreak: Compare with…');
  await code.pick('#1 ·');
  await expectSelected('d', 's');
  await code.command('Prefixbreak: Copy Divergence Path');
  await expect.poll(() => code.clipboard()).toBe('tools[3].description');
  await code.page.locator('.editor.original').click();
  await code.command('Prefixbreak: Show Request');
  await expect.poll(tabTitle).toContain('Request #1 · sample-payload.jsonl');
});

test('the hover at a divergence gives its cause and cost', async () => {
  await code.openSample();
  await code.request(2).click();
  await expectSelected('d', 's');
  await code.page
    .locator('.editor.modified .view-line [class*=TextEditorDecorationType], .editor.modified .cursor')
    .first()
    .hover({ force: true });
  const hover = code.page.locator('.monaco-hover:visible');
  await expect.poll(() => hover.innerText()).toMatch(/Tools.changed,.\$0\.61.lost[^]*changed.its.description/);
});

test('Next and Previous Break work from the palette, the keys and the title, and move the selection in the tree', async () => {
  await code.openSample();
  const expectAt = async (number) => {
    await expect.poll(tabTitle).toContain(`↔ #${number} `);
    await expect.poll(() => code.selectedRow.innerText()).toContain(`#${number}\n`);
    await expect.poll(() => code.selectionIn('modified')).toMatchObject({ isMarked: true });
  };
  await code.command('Prefixbreak: Next Break');
  await expectAt(2);
  await code.page.keyboard.press('F8');
  await expectAt(5);
  await code.page
    .locator('.editor-group-container.active')
    .getByRole('button', { name: /^Next Break/ })
    .click();
  await expectAt(6);
  await code.page.keyboard.press('Shift+F8');
  await expectAt(5);
  await code.command('Prefixbreak: Previous Break');
  await expectAt(2);
  await code.command('Prefixbreak: Previous Break');
  await expectAt(12);
  await expectSelected('4', '5');
});

test('Go to Divergence lists cause, place and cost, and uncovers a folded row', async () => {
  await code.openSample();
  await code.view.getByRole('button', { name: 'Collapse all' }).click();
  await code.command('Prefixbreak: Go to Divergence');
  await expect
    .poll(() => code.picks.first().innerText())
    .toMatch(/#2\s+Tools changed[^]*tools\[3\]\.description, char 9 · \$0\.61 lost/);
  await code.page.keyboard.type('12847');
  await code.pick('#9');
  await expectSelected('7', '8');
  await expect.poll(() => code.selectedRow.innerText()).toContain('system[1]');
});

test('a break with no divergence opens its explanation', async () => {
  await code.openLog(
    'idle-payload.jsonl',
    Chat.warm().ask().send('miss', { after: 491 }).ask().send('miss', { after: 491 }).log,
  );
  await breakRows().first().click();
  await expect.poll(tabTitle).toContain('Why #3 missed');
  await expect.poll(() => code.editorText()).toMatch(/pause of 8 min 11 s[^]*"ttl":\s+"1h"/);
  expect(await code.editorText()).not.toContain('`');
  expect(await code.page.locator('.monaco-diff-editor:visible').count()).toBe(0);
});

test('a diff has its content after a reload, also when its log is closed', async () => {
  await code.openSample();
  await code.request(2).click();
  await expectSelected('d', 's');
  await code.page.locator('.tab', { hasText: /^sample-payload/ }).click({ button: 'middle' });
  await expect.poll(() => code.page.locator('.tab').count()).toBe(1);
  await code.reload();
  await expect.poll(() => code.page.locator('.editor.modified').innerText()).toMatch(/broadcast/);
  await code.waitForExtension();
  await code.command('Prefixbreak: Next Break');
  await expect.poll(tabTitle).toContain('#4 ↔ #5');
  // In a browser, VS Code 1.99 holds up the next webview if this one is closed while it loads.
  await code.selectedRow.waitFor();
});

test('a Claude Code transcript goes from the Explorer to its diff, and on to its sub-agent', async () => {
  code.put('ferry-session.jsonl', { copyOf: fixture('claude-code/ferry-session.jsonl') });
  code.put('ferry-session/subagents/agent-tides.jsonl', {
    copyOf: fixture('claude-code/ferry-session/subagents/agent-tides.jsonl'),
  });
  await code.page.getByRole('tree', { name: 'Files Explorer' }).hover();
  await code.page.getByRole('button', { name: 'Refresh Explorer' }).click();
  await code.page.getByRole('treeitem', { name: 'ferry-session.jsonl' }).click({ button: 'right' });
  await code.menu('Open with Prefixbreak');
  await breakRows().first().click();
  await expectSelected('7', '8');
  await code.view.getByRole('button', { name: 'agent-tides.jsonl' }).click();
  await code.page.locator('.tab', { hasText: 'agent-tides.jsonl' }).waitFor();
});
