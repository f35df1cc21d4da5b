import { expect, test } from 'vitest';
import { NO_FILTER } from '../../src/present/view/state';
import { says } from '../../src/sample/agent';
import { Agent, ALL } from '../support/apis';
import { Chat, linesOf } from '../support/chat';
import { diffOf, sessionOn } from '../support/logs';
import { nameOnTopLog } from '../support/support-bot';

const MARK = '▼ "cache_control": {"type":"ephemeral"}';
const DIVIDER = '┄┄ the fix starts here ┄┄';

/** Both sides of the preview of each step. */
async function documentsOf(log) {
  const session = await sessionOn(log);
  return session
    .summary()
    .findings.filter(({ hasPreview }) => hasPreview)
    .map(({ id }) => {
      const { left, right } = session.tabForFix(id);
      return [left, right].map(({ spec }) => session.document(spec).text);
    });
}

/** The same, as lists of their lines with text. */
const previewsOf = async (log) =>
  (await documentsOf(log)).map((sides) => sides.map((text) => text.split('\n').filter(Boolean)));

const withoutHeadings = (lines) => lines.filter((line) => !/^[━─▼]/.test(line)).sort();

function turns(count, change, chat = new Chat({ length: 20_000 })) {
  for (let turn = 0; turn < count; turn++)
    chat
      .change(() => change(chat, turn))
      .ask()
      .send('unlogged');
  return chat.log;
}

test('a name goes behind the shared rules and their breakpoint, and no line is lost', async () => {
  const [[before, after]] = await previewsOf(nameOnTopLog());
  const name = before.find((line) => line.startsWith('You are talking to'));
  expect(after[after.indexOf(name) + 1]).not.toMatch(/^## /);
  expect(after.slice(after.indexOf(name) - 2, after.indexOf(name))).toEqual([MARK, '━━ system']);
  expect(withoutHeadings(after)).toEqual(withoutHeadings(before));
});

test('a clock goes into the newest message', async () => {
  const [[before, after]] = await previewsOf(turns(5, ({ system }, turn) => (system[0] = `Time: 09:1${turn}`)));
  expect(before.filter((line) => line.startsWith('Time:'))).toEqual(['Time: 09:14']);
  const end = after.indexOf('━━ other fields');
  expect(after.slice(end - 3, end)).toEqual(['── text', 'Time: 09:14', MARK]);
  expect(after.filter((line) => line.startsWith('Time:'))).toEqual([0, 1, 2, 3, 4].map((turn) => `Time: 09:1${turn}`));
});

test('a tool that comes and goes is always there, and the others keep their order', async () => {
  const all = new Chat().tools;
  const [[, after]] = await previewsOf(turns(6, (chat, turn) => (chat.tools = all.slice(turn % 2))));
  const names = all.map(({ name }) => `━━ tools · ${name}`);
  expect(after.filter((line) => line.startsWith('━━ tool'))).toEqual(names);
});

test('an edited message is sent as it was', async () => {
  const edit = ({ messages }, turn) => (messages[0] = says('user', `Draft ${turn}. ${'Mind the tide. '.repeat(900)}`));
  const [[before, after]] = await previewsOf(turns(6, edit));
  const draftIn = (lines) => Number(/^Draft (\d)/m.exec(lines.join('\n'))[1]);
  expect([draftIn(before) > 0, draftIn(after)]).toEqual([true, 0]);
});

test('an hour is asked for only on what conversations share', async () => {
  const [[before, after]] = await previewsOf(nameOnTopLog({ secondsApart: 600, nameOf: () => 'a customer' }));
  const marksIn = (lines) => lines.filter((line) => line.startsWith('▼'));
  expect([marksIn(before), marksIn(after)]).toEqual([
    [MARK, MARK],
    [MARK.replace('}', ',"ttl":"1h"}'), MARK],
  ]);
});

test('a preview of a step that the plan no longer has is not shown', async () => {
  const session = await sessionOn(nameOnTopLog());
  const { spec } = session.tabForFix(session.summary().findings[0].id).right;
  expect(session.document({ ...spec, fix: { changes: 'trims=rare', isApplied: true } })).toBeUndefined();
});

test('an opening request shows what it could have read, and opens the diff against that conversation', async () => {
  const session = await sessionOn(nameOnTopLog());
  const shape = { ...NO_FILTER, byCost: true, alsoShown: '' };
  const { rows } = session.page({ shape, first: 0, count: 50, anchor: '', selected: '', bringSelectedIntoView: false });
  expect(rows.filter(({ kind }) => kind === 'break')).toHaveLength(5);
  expect(rows.find(({ id }) => id === 'r3.0')).toMatchObject({
    text: expect.stringMatching(/^Could have read ~3\.\d+k tokens that #2 had sent$/),
    loss: expect.stringMatching(/^~\$0\.01/),
  });
  expect(diffOf(session, 'r3.0').map(({ from }) => from.split('\n')[0])).toEqual(['Ada.', 'Bela.']);
});

test('the instructions hold both sides, the words to search for, the advice, the diff and the proof', async () => {
  const session = await sessionOn(nameOnTopLog());
  const [{ id, advice }] = session.summary().findings;
  const instructions = session.fixInstructions(id);
  expect(instructions).toMatch(/Request #[12]: `You are talking to Ada\.`\n- Request #3: `You are talking to Bela\.`/);
  expect(instructions).toContain('Search your source for: `You are talking to`');
  expect(instructions).toContain(advice);
  expect(instructions).toMatch(/^ {4}-You are talking to Bela\.$[^]*^ {4}\+You are talking to Bela\.$/m);
  expect(instructions).toMatch(/prefixbreak compare \S+\.jsonl after\.jsonl/);
});

test('a tab that 0.3.0 stored still opens', async () => {
  const session = await sessionOn(nameOnTopLog());
  const { spec } = session.tabForFix(session.summary().findings[0].id).right;
  const stored = session.document({ ...spec, fix: { changes: 'move=kept,markShared=true', isApplied: true } });
  expect(stored.text).toBe(session.document(spec).text);
});

/** One-turn chats on a model that takes markers, whose system prompts are plain strings. */
function unmarkedChats(systemOf) {
  const agent = new Agent('Chat', { model: 'gpt-5.6' });
  const rules = agent.system;
  for (let number = 0; number < 8; number++) {
    Object.assign(agent, { system: systemOf(rules, number), history: [], tools: [] });
    agent.ask(`Is pier ${number} open?`).send(ALL, { edit: (record) => delete record.response });
  }
  return linesOf(agent.records);
}

test('text that is taken out is marked above its first line', async () => {
  const session = await sessionOn(nameOnTopLog());
  const { left, right } = session.tabForFix(session.summary().findings[0].id);
  const [before, after] = [left, right].map(({ spec }) => session.document(spec));
  expect(before.text.slice(before.mark.start)).toMatch(new RegExp(`^${DIVIDER}\\nYou are talking to`));
  expect(after.text.slice(after.mark.start, after.mark.end)).toBe(DIVIDER);
});

test('the mark is on the change, and not where a string became a list', async () => {
  const session = await sessionOn(unmarkedChats((rules, number) => `${rules}\nCustomer ${number}`));
  const { text, mark } = session.document(session.tabForFix(session.summary().findings[0].id).right.spec);
  expect(text.slice(mark.start)).toMatch(/^▼ "prompt_cache_breakpoint".*\n── text\nCustomer \d\n/);
});

test('a change of the last line break alone is shown', async () => {
  const [[before, after]] = await documentsOf(
    turns(6, ({ system }, turn) => (system[0] = `You help.${'\n'.repeat(turn)}`)),
  );
  expect(before).not.toBe(after);
  expect(before.replaceAll('\n', '')).toBe(after.replaceAll('\n', ''));
});

/** The lines of the system prompt's first block that are gone from it after the fix. */
async function movedOutOf(blockAt) {
  const [[before, after]] = await previewsOf(turns(6, ({ system }, turn) => (system[0] = blockAt(turn))));
  const firstBlockOf = (lines) => lines.slice(lines.indexOf('━━ system'), lines.lastIndexOf('━━ system'));
  return firstBlockOf(before).filter((line) => !firstBlockOf(after).includes(line));
}

const FIXED_TEXT = 'Answer in the language of the question, and name the pier. '.repeat(8).trim();

test('text between two rules takes both along, and the line that introduces it', async () => {
  expect(
    await movedOutOf((turn) => `${FIXED_TEXT}\nContext information is below.\n-----\nArticle ${turn}\n-----`),
  ).toEqual(['Context information is below.', '-----', expect.stringMatching(/^Article/), '-----']);
});

test('a quoted file leaves the name of the next one in its place', async () => {
  const file = (name, text) => `## /work/${name}\n# ${name}\n\n${text}`;
  const files = (turn) => [file('A.md', FIXED_TEXT), file('B.md', `Mood ${turn}`), file('C.md', `${FIXED_TEXT}!`)];
  expect(await movedOutOf((turn) => files(turn).join('\n'))).toEqual([
    '## /work/B.md',
    '# B.md',
    expect.stringMatching(/^Mood/),
  ]);
});
