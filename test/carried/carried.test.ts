import { describe, expect, test } from 'vitest';
import { contextsOf } from '../../src/carried/contexts';
import { usualCompaction } from '../../src/carried/long-context';
import { shareOut } from '../../src/carried/share-out';
import { blocksOf } from '../../src/prompt/block-list';
import { copyOf } from '../redaction/support';
import { Agent, ALL, nextId, SPELLINGS } from '../support/apis';
import { linesOf } from '../support/chat';
import { ClaudeRows } from '../support/claude-rows';
import { FIXTURES } from '../support/fixtures';
import { fixture, readingAt, saved } from '../support/logs';
import { at, codex, gemini, pi, readingOf } from '../support/sessions';

/** At a dollar a token, so that the amounts are tokens read. */
const readsOf = ({ requests }) => requests.map(({ usage }) => usage?.cacheRead);
const sharedOf = (reading, costs = readsOf(reading)) => shareOut(contextsOf(reading.requests), costs);
const amountsOf = (reading, costs = undefined) =>
  Object.fromEntries(
    sharedOf(reading, costs).things.map(({ thing, cost }) => [thing.name ?? thing.kind, Math.round(cost)]),
  );
const sum = (numbers) => numbers.reduce((all, one = 0) => all + one, 0);
const text = (tokens) => 'tide '.repeat(tokens * 0.6);

/** A Claude Code session in which each request reads all of the one before, and each reply has 100 tokens. */
class Session extends ClaudeRows {
  prompt = 0;

  send(grown, { tools = [], read = this.prompt, model = 'claude-sonnet-4-6' } = {}) {
    this.prompt += grown;
    const content = tools.map((name) => ({ type: 'tool_use', id: name, name, input: {} }));
    return this.reply(read, this.prompt - read, { usage: { output_tokens: 100 }, message: { content, model } });
  }

  result(tool, tokens) {
    return this.user([{ type: 'tool_result', tool_use_id: tool, content: text(tokens) }]);
  }

  /** Its third request has 15,200 tokens: the start, two replies, 4,000 from Bash and 1,000 of the user's. */
  static usual() {
    return new Session()
      .user()
      .send(10_000, { tools: ['Bash'] })
      .result('Bash', 4000)
      .send(4100)
      .user(text(1000))
      .send(1100);
  }

  get reading() {
    return readingOf(this.rows);
  }
}

describe('in a session file', () => {
  test('each thing is charged for every later request that read it', () => {
    const { reading } = Session.usual().user().send(100);
    expect(amountsOf(reading)).toEqual({ start: 30_000, Bash: 8000, user: 1000, reply: 300 });
    expect([...sharedOf(reading).byRequest]).toEqual([30_000, 8200, 1100, 0]);
    expect(sharedOf(reading).things[1].costliest).toEqual({ request: 1, cost: 8000 });
  });

  test('a request that is not counted pays nothing, and what it added is still charged', () => {
    const { reading } = Session.usual().user().send(100);
    const onlyLast = [undefined, undefined, undefined, 15_200];
    expect(amountsOf(reading, onlyLast)).toEqual({ start: 10_000, Bash: 4000, user: 1000, reply: 200 });
  });

  test('a read that ends early pays only for what lies before its end', () => {
    const { reading } = Session.usual().user().send(100, { read: 11_100 });
    expect(amountsOf(reading, [0, 0, 0, 11_100])).toEqual({ start: 10_000, reply: 100, Bash: 1000 });
  });

  test('the tools of an MCP server go together, and results that come at once are told apart by size', () => {
    const tools = ['mcp__tides__high', 'Read', 'mcp__tides__low'];
    const session = new Session().user().send(10_000, { tools });
    for (const tool of tools.toReversed()) session.result(tool, 2000);
    const { things } = sharedOf(session.send(6100).user().send(100).reading);
    expect(things.slice(1, 3).map(({ thing }) => thing)).toEqual([
      { kind: 'server', name: 'tides' },
      { kind: 'tool', name: 'Read' },
    ]);
    expect(things[1].cost / things[2].cost).toBeCloseTo(2, 1);
  });

  test('growth that the rows cannot account for is not blamed on a tool', () => {
    const session = new Session()
      .user()
      .send(10_000, { tools: ['Bash'] })
      .result('Bash', 10)
      .send(9000);
    const { Bash, unplaced } = amountsOf(session.user().send(100).reading);
    expect(Bash).toBeLessThan(200);
    expect(unplaced).toBeGreaterThan(8700);
  });

  test('a compaction ends what was carried, and says how soon it pays', () => {
    const session = Session.usual().user(text(200_000)).send(200_100).user().send(100);
    session.row('system', { subtype: 'compact_boundary' }).user('So far…', { isCompactSummary: true });
    const { reading } = session
      .send(15_400 - session.prompt, { read: 10_000 })
      .user()
      .send(100);
    expect(amountsOf(reading, [...Array(6), 15_400])).toEqual({ start: 10_000, summary: 5400 });
    const { compactions, beyond } = sharedOf(reading);
    expect(beyond).toBeCloseTo(15_300);
    // To read 215,400 tokens, write a summary of 5,400 and store it costs $0.164. Each request then saves $0.06.
    expect(usualCompaction(compactions)).toEqual({ request: 5, before: 215_400, after: 15_400, requestsToPay: 3 });
  });

  test('results that were cleared are no longer charged, and the rest still is', () => {
    const session = Session.usual().row('system', { subtype: 'microcompact_boundary' }).user('');
    const { reading } = session.send(-3000, { read: 10_000 }).user().send(100);
    expect(amountsOf(reading, [...Array(4), 12_200])).toEqual({ start: 10_000, Bash: 1000, user: 1000, reply: 200 });
  });

  test('another model counts all of the text anew, which is no growth', () => {
    const model = 'claude-opus-4-7';
    const { reading } = Session.usual().user('').send(3800, { read: 0, model }).user().send(100, { model });
    expect(amountsOf(reading, [...Array(4), 19_000])).toEqual({ start: 12_500, Bash: 5000, user: 1250, reply: 250 });
  });

  const RESULT = text(4000);
  const response = { functionResponse: { id: 'call', name: 'tides', response: { output: RESULT } } };
  const qwen = (uuid, parentUuid, type, parts, promptTokenCount = 0, cachedContentTokenCount = 0) => ({
    ...{ uuid, parentUuid, type, timestamp: at(0), model: 'qwen3-coder-plus', message: { parts } },
    ...(promptTokenCount > 0 && {
      usageMetadata: { promptTokenCount, cachedContentTokenCount, candidatesTokenCount: 50 },
    }),
  });
  const openCode = (created, read, write, parts = []) => ({
    info: {
      role: 'assistant',
      modelID: 'claude-sonnet-4-6',
      time: { created, completed: created },
      tokens: { input: 0, output: 50, cache: { read, write } },
    },
    parts,
  });
  const [codexCall, codexUsage] = codex.reply(2, 9000, 0);
  test.each([
    [
      'Codex, whose usage can come after the result',
      [
        ...[codex.header(), ...codex.turn(1, 1, 'When?')],
        { ...codexCall, payload: { type: 'function_call', name: 'tides', call_id: 'call' } },
        codex.row(2, 'response_item', { type: 'function_call_output', call_id: 'call', output: RESULT }),
        ...[codexUsage, ...codex.reply(3, 13_050, 9000), ...codex.reply(4, 13_100, 13_050)],
      ],
    ],
    [
      'pi, across a failed request',
      [
        ...[pi.header(), pi.user('a', null, 1, 'When?'), pi.reply('b', 'a', 2, 0, 9000)],
        pi.message('c', 'b', 3, { role: 'toolResult', toolName: 'tides', content: [{ type: 'text', text: RESULT }] }),
        ...[pi.reply('x', 'c', 4, 0, 0, 'error'), pi.reply('d', 'x', 5, 9000, 4050), pi.reply('e', 'd', 6, 13_050, 50)],
      ],
    ],
    [
      'Gemini CLI, which writes a result twice',
      [
        ...[gemini.header(), gemini.user('a', 1, 'When?'), gemini.reply('b', 2, 9000, 0)],
        { ...gemini.reply('b', 2, 9000, 0), toolCalls: [{ id: 'call', name: 'tides', result: [response] }] },
        { id: 'c', timestamp: at(3), type: 'user', content: [response] },
        ...[gemini.reply('d', 4, 13_057, 9000), gemini.reply('e', 5, 13_114, 13_057)],
      ],
    ],
    [
      'Qwen Code',
      [
        ...[
          qwen('a', null, 'user', [{ text: 'When?' }]),
          qwen('b', 'a', 'assistant', [], 9000),
          qwen('c', 'b', 'tool_result', [response]),
        ],
        ...[qwen('d', 'c', 'assistant', [], 13_050, 9000), qwen('e', 'd', 'assistant', [], 13_100, 13_050)],
      ],
    ],
    [
      'opencode',
      [
        {
          info: { id: 'ses_ferry' },
          messages: [
            { info: { role: 'user' }, parts: [{ type: 'text', text: 'When?' }] },
            openCode(1e12, 0, 9000, [{ type: 'tool', tool: 'tides', state: { input: {}, output: RESULT } }]),
            ...[openCode(1e12 + 1000, 9000, 4050), openCode(1e12 + 2000, 13_050, 50)],
          ],
        },
      ],
    ],
  ])('a result is placed in the rows of %s', (_, rows) => {
    expect(amountsOf(readingOf(rows))).toMatchObject({ start: 18_000, tides: 4000 });
  });

  test('a redacted copy has the same shares, and no name of a tool', async () => {
    const session = new Session().user().send(10_000, { tools: ['mcp__harbour__berths'] });
    session.result('mcp__harbour__berths', 4000).send(4100).user().send(100);
    const copy = await copyOf(saved(session.text));
    expect(copy.text).not.toMatch(/harbour|berths/);
    expect(Object.values(amountsOf(readingAt(saved(copy.text))))).toEqual([20_000, 4000, 100]);
  });
});

describe('in a log of whole requests', () => {
  /** Goes through every block that each request read. */
  function countOf({ requests }) {
    const counts = {};
    for (const { outline, usage, tokensPerByte } of requests) {
      let [rest, isStart] = [usage.cacheRead, true];
      for (const block of [outline.tools, outline.system, outline.messages].flatMap(blocksOf)) {
        isStart &&= !block.assistant;
        const what = isStart ? 'start' : block.kind === 'tool-result' ? 'booking' : block.assistant ? 'reply' : 'user';
        const read = Math.min(rest, block.size * tokensPerByte);
        counts[what] = (counts[what] ?? 0) + read;
        rest -= read;
      }
    }
    return counts;
  }

  test.each(Object.keys(SPELLINGS))('%s: the shares are those of a count of the prompts', (api) => {
    const agent = Agent.warm(api);
    for (let turn = 0; turn < 20; turn++)
      agent
        .callTool()
        .send(turn % 3 === 0 ? turn * 400 : 0)
        .ask()
        .send();
    agent
      .change(nextId)
      .ask()
      .send(ALL)
      .change(({ history }) => (history[20] = { user: 'Never mind.' }));
    const reading = readingOf(agent.ask().send(8000).callTool().send().records);
    const [amounts, counts] = [amountsOf(reading), countOf(reading)];
    expect(Object.keys(amounts).sort()).toEqual(['booking', 'reply', 'start', 'user']);
    for (const what in counts) expect(amounts[what] / counts[what]).toBeCloseTo(1, 1);
  });

  test.each(Object.keys(SPELLINGS))('%s: a tool that was sent each time and never called is named', (api) => {
    const agent = Agent.warm(api).change(({ tools }) => tools.push('weather'));
    const { tools } = contextsOf(readingOf(agent.ask().send(ALL).records).requests);
    expect(tools.unused.map(({ name }) => name)).toEqual(['sailing']);
  });

  test('no tool is called unused where no prompt could show a call', () => {
    const { requests } = readingAt(saved(linesOf(new Agent('Chat').ask().send().send().records)));
    expect(contextsOf(requests).tools.unused).toEqual([]);
  });
});

test.each([
  ...FIXTURES.map(({ name }) => name),
  ...['claude-code', 'claude-code-fork', 'gemini-cli', 'pi', 'pi-fork', 'pi-warm', 'qwen-code'].map(
    (name) => `agents/${name}.jsonl`,
  ),
  'opencode-export.json',
])('the shares of %s add up to its reads, and to those of every other request', (name) => {
  const reading = readingAt(fixture(name));
  for (const costs of [readsOf(reading), readsOf(reading).map((read, index) => (index % 2 ? read : undefined))])
    expect(sum(sharedOf(reading, costs).things.map(({ cost }) => cost))).toBeCloseTo(sum(costs), 6);
});
