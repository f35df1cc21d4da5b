import { expect, test } from 'vitest';
import { Chat, logWithChange } from '../support/chat';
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

test('a removed tool is marked at its heading, and across from where it was', async () => {
  const sides = await diffIn(
    Chat.warm()
      .change(({ tools }) => tools.splice(1, 1))
      .ask()
      .send('miss').log,
  );
  expect(sides.map(({ from }) => from.split('\n')[0])).toEqual(['tool · write_booking', 'tool · list_booking']);
});

test('far into one line, both sides break it at the same place before the mark', async () => {
  const line = 'word '.repeat(8000);
  const [left, right] = await diffIn(logWithChange(`${line}X`, `${line}Y`));
  expect(left.lead).toBe(right.lead);
  expect(right.lead).toMatch(/↩\n(word ){1,8}$/);
});
