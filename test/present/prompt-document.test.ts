import { expect, test } from 'vitest';
import { Agent, ALL, nextId } from '../support/apis';
import { Chat, linesOf, logWithChange } from '../support/chat';
import { diffOf, sessionOn } from '../support/logs';

const diffIn = async (log) => diffOf(await sessionOn(log), `r${log.trim().split('\n').length}`);
const marksIn = async (log) => (await diffIn(log)).map(({ marked }) => marked);

test.each([
  ['a.\nb', 'a. \nb', '', ' '],
  ['a\r\nb\r\nc', 'a\r\nb\nc', '␍', ''],
  ['\u200b\u2028a', '\u200b\u2028\ufeffa', 'a', '⟨U+FEFF⟩'],
  ['😀😀', '😀😁', '😀', '😁'],
  ['a b', 'a\u00a0b', ' ', '⟨U+00A0⟩'],
  ['end', 'end and more', '', ' '],
])('%j against %j marks %j and %j', async (before, after, left, right) => {
  expect(await marksIn(logWithChange(before, after))).toEqual([left, right]);
});

test('a prompt reads in cache order, with real line breaks, and a moved marker is no change', async () => {
  const [left, right] = await diffIn(
    Chat.warm()
      .change(({ system }) => (system[0] += '!'))
      .ask()
      .send('miss').log,
  );
  expect(left.text.match(/(?<=^━━ )\w+/gm).join(' ')).toBe(
    'model tool tool tool tool system system settings user assistant user',
  );
  expect(left.text).toMatch(/\n## The [a-z ]+\n- /);
  expect(right.text.replace('!', '').startsWith(left.text)).toBe(true);
  expect(left.headings.at(-1).hint).toBe('messages[2] ▼ Breakpoint 5m');
});

test('the system prompt comes before the tools where the host reads it first', async () => {
  const session = await sessionOn(linesOf(Agent.warm('Chat').change(nextId).ask().send(ALL).records));
  for (const { text } of diffOf(session, 'r3'))
    expect(text).toMatch(/^━━ model\n[^━]*━━ system\n[^━]*━━ tool · booking/);
  const { text, mark } = session.document({ ...session.tabForRequest('r3', 'prompt').document.spec, block: 0 });
  expect(text.slice(mark.start, mark.end)).toBe('━━ tool · booking');
});

test('an image is a digest', async () => {
  const withImage =
    (byte) =>
    ({ messages }) =>
      (messages[0].content[1] = {
        type: 'image',
        source: { type: 'base64', media_type: 'image/png', data: byte.repeat(9000) },
      });
  const sides = await diffIn(
    new Chat().ask().change(withImage('A')).callTool().send('miss').change(withImage('B')).ask().send('miss').log,
  );
  for (const { lead, text } of sides) {
    expect(lead).toMatch(/data: "sha256:$/);
    expect(text).not.toMatch(/A{20}|B{20}/);
  }
});

test('a removed tool is marked at its heading, and the other side only says where it was', async () => {
  const sides = await diffIn(
    Chat.warm()
      .change(({ tools }) => tools.splice(1, 1))
      .ask()
      .send('miss').log,
  );
  expect(sides.map(({ from }) => from.split('\n')[0])).toEqual(['tool · write_booking', '▼ removed']);
  expect(sides[0].lead).toBe(`${sides[1].lead}▼ removed\n━━ `);
});

test('far into one line, both sides break it at the same place before the mark', async () => {
  const line = 'word '.repeat(8000);
  const [left, right] = await diffIn(logWithChange(`${line}X`, `${line}Y`));
  expect(left.lead).toBe(right.lead);
  expect(right.lead).toMatch(/↩\n(word ){1,8}$/);
});

const schemaChange = (before, after) => {
  const withSchema = (schema) => (chat) => (chat.tools[1].input_schema = schema);
  return new Chat().change(withSchema(before)).ask().send('miss').change(withSchema(after)).ask().send('miss').log;
};

test.each([
  [{ max: 12847 }, { max: 12848 }, '7', '8'],
  [{ max: 128 }, { max: 1280 }, '', '0'],
  [{ a: { b: 1 } }, { a: { b: 1, unit: 2 } }, '▼ added', 'unit'],
  [{ a: {}, z: 1 }, { a: { unit: 2 }, z: 1 }, '▼ added', 'unit'],
  [{ a: { unit: 2, b: 1 } }, { a: { b: 1 } }, 'unit', '▼ removed'],
  [{ a: [1] }, { a: [1, 2] }, '▼ added', '2'],
  [{ first: 1, firm: 2 }, { firm: 2, first: 1 }, 'first', 'firm'],
])('in JSON, %j against %j marks %j and %j', async (before, after, left, right) => {
  expect(await marksIn(schemaChange(before, after))).toEqual([left, right]);
});

test('a setting that only one side has is marked at its key', async () => {
  const chat = Chat.warm().change(({ settings }) => (settings.tool_choice = { type: 'any' }));
  expect(await marksIn(chat.ask().send('miss').log)).toEqual(['▼ added', 'tool_choice']);
});

const lines = (word) => Array.from({ length: 30 }, (_, line) => `\n${word} line ${line}`).join('');

test('lines put into a text are marked at their start, and nothing unchanged is', async () => {
  expect(await marksIn(logWithChange(lines('kept'), lines('new') + lines('kept')))).toEqual(['▼ added', 'n']);
});

test('a tall change is divided after its first line, and a short one is left alone', async () => {
  const [left, right] = await diffIn(logWithChange(lines('old'), lines('new')));
  expect([left, right].map(({ from }) => from.split('\n', 2))).toEqual([
    ['old line 0 ◀', '┄┄ the change goes on ┄┄'],
    ['new line 0 ◀', '┄┄ the change goes on ┄┄'],
  ]);
  const [short] = await diffIn(logWithChange(`1${lines('kept')}`, `2${lines('kept')}`));
  expect(short.text).not.toContain('┄');
});

test('the same long end of a line is broken off at the same place on both sides', async () => {
  const tail = ' word'.repeat(500);
  const sides = await diffIn(logWithChange(`id 1${tail}`, `id 22222${tail}`));
  const [left, right] = sides.map(({ from }) => from.split('\n', 2));
  expect(left[0]).toMatch(/^1( word){1,12} ↩$/);
  expect(left[1]).toBe(right[1]);
});
