import { expect, test } from 'vitest';
import { sourcePattern } from '../../src/present/source-pattern';
import { Chat, logWithChange } from '../support/chat';
import { runReport, saved, sessionOn } from '../support/logs';
import { SMALL_AGENTS } from '../support/small-agents';

async function wordsOf(log) {
  const session = await sessionOn(log);
  return session.findingSourceWords(session.summary().findings[0].id);
}

const textsOf = async (log) => (await wordsOf(log)).map(({ text }) => text);

test.each(SMALL_AGENTS)('the first result is the line that builds $kind', async ({ log, line }) => {
  const pattern = new RegExp(sourcePattern(await wordsOf(log)));
  const workspace = SMALL_AGENTS.flatMap(({ source }) => source).join('\n');
  const start = workspace.lastIndexOf('\n', workspace.search(pattern)) + 1;
  expect(workspace.slice(start).split('\n')[0]).toContain(line);
});

test.each([
  ['\nIt is 09:13.', '\nIt is 09:14.', ['It is']],
  ['\nToday is Tuesday.', '\nToday is Thursday.', ['Today is']],
  ['\n## Current date\n2026-06-01', '\n## Current date\n2026-06-02', ['## Current date']],
  ['\nRuntime: os=linux session=a81f3', '\nRuntime: os=linux session=77c2e', ['session']],
  ['\n当前时间：09:13', '\n当前时间：09:14', ['当前时间']],
  ['\nThe mood of the user: calm', '\nThe mood of the user: cross', ['mood of the user']],
  ['\n## Saved notes\n- likes tea', '\n## Saved notes\n- owns a boat', ['## Saved notes']],
  [
    '\n# What you know about Marta\n- likes tea',
    '\n# What you know about Marta\n- owns a boat',
    ['# What you know about'],
  ],
  ['\n## Time\n\n09:13', '\n## Time\n\n09:14', ['## Time']],
  ["\nLook up Ingrid's orders.", "\nLook up Torvald's orders.", ['Look up … orders']],
  ['\nHi, Ingrid Berg is waiting at the pier.', '\nHi, Torvald is waiting at the pier.', ['is waiting at the']],
])('from %j to %j, the words are %j', async (before, after, words) => {
  expect(await textsOf(logWithChange(before, after))).toEqual(words);
});

test('a tool that comes or goes is looked for by its name, where it is declared', async () => {
  const add = ({ tools }) => tools.push({ ...tools[0], name: 'mcp__harbour__read' });
  const pattern = new RegExp(sourcePattern(await wordsOf(Chat.warm().change(add).ask().send('miss').log)));
  const declarations = ["name: 'read',", 'def read(path):', 'read: tool({', '{ read: {', 'tools: { read, write }'];
  expect([...declarations, 'file.read()', 'already read'].filter((line) => pattern.test(line))).toEqual(declarations);
});

test('text that two prompts share is left out if a third shows that it varies', async () => {
  const chat = new Chat();
  const [rules] = chat.system.splice(1);
  for (const found of [
    'Dogs travel free.',
    'Boats stay in port.\nBring a coat.',
    'Boats stay in port.\nAsk the crew.',
  ]) {
    chat.system[1] = `${rules}## Articles found\n${found}`;
    chat.ask().send('miss');
  }
  const session = await sessionOn(chat.log);
  expect([await textsOf(chat.log), session.sourceWords('r3').map(({ text }) => text)]).toEqual([
    ['## Articles found'],
    ['## Articles found'],
  ]);
});

test('a compaction is looked for by the words of its placeholder', async () => {
  const compact = ({ messages }) => (messages[2].content[0].content = '[compacted: tool output removed]');
  expect(await textsOf(Chat.warm().change(compact).ask().send('miss').log)).toEqual(['tool output removed']);
});

test('an expired entry has no words, and a key beside a change is not among them', async () => {
  expect(await wordsOf(Chat.warm().ask().send('miss', { after: 900 }).log)).toEqual([]);
  const key = `sk-ant-api03-${'QuietHarbourLights'.repeat(4)}`;
  expect(await textsOf(logWithChange(`\nSign in with ${key} 09:13`, `\nSign in with ${key} 09:14`))).toEqual([
    expect.not.stringContaining('Harbour'),
  ]);
});

test('the terminal report gives the same words', () => {
  expect(runReport(saved(SMALL_AGENTS[1].log)).output).toContain('Search your source for: `Current time`');
});

const MEMORIES = [
  'Likes green tea',
  'Owns a small boat',
  'Has two cats',
  'Works at the pier',
  'Reads at night',
  'Keeps bees',
].map(
  (memory) =>
    `${memory}, as was said on more than one of the earlier crossings, and should be kept in mind from now on`,
);
const growing = (turn, row) =>
  MEMORIES.slice(0, 4 + turn)
    .map(row)
    .join('\n');
const rotated = (turn, row) => [...MEMORIES.slice(turn), ...MEMORIES.slice(0, turn)].map(row).join('\n');
const cart = (turn) =>
  JSON.stringify(
    [0, 1].map((id) => ({ id, qty: id + turn })),
    null,
    2,
  );

test.each([
  [
    'a growing list',
    (turn) => `What you know of the user:\n${growing(turn, (text) => `- ${text}`)}`,
    'know of the user',
  ],
  [
    'numbered rows',
    (turn) => `These things are known.\n${growing(turn, (text, at) => `${at + 1}. ${text}`)}`,
    'These things are known',
  ],
  ['plain lines', (turn) => `# Memories\n${growing(turn, String)}`, '# Memories'],
  ['reordered bullets', (turn) => `# Documents\n${rotated(turn, (text) => `- ${text}`)}`, '# Documents'],
  [
    'a reordered table',
    (turn) => `| Session | Topic |\n|---|---|\n${rotated(turn, (text) => `| ${text} | open |`)}`,
    '| Session |',
  ],
  ['a cell', (turn) => `| Region | north |\n| Session | 8f3a${turn} |`, '| Session |'],
  ['JSON', (turn) => `The cart is given here.\n${cart(turn)}`, 'cart is given here'],
])('for %s, the words are the template’s and not the data’s', async (_, textAt, words) => {
  const chat = new Chat();
  const [rules] = chat.system.splice(1);
  for (let turn = 0; turn < 3; turn++) {
    chat.system[1] = `${textAt(turn)}\n\n${rules}`;
    chat.ask().send('miss');
  }
  const ofRow = (await sessionOn(chat.log)).sourceWords('r3').map(({ text }) => text);
  expect([await textsOf(chat.log), ofRow]).toEqual([[words], [words]]);
});
