import { expect, test, vi } from 'vitest';
import { RecordFile } from '../../src/log/record-file';
import { Agent, ALL, nextId } from '../support/apis';
import { Chat, linesOf } from '../support/chat';
import { diffOf, reportOn, sessionOn, verdictsOf } from '../support/logs';

/** The same traffic with each reply in its response, and only what follows it in the next request. */
function chained(records, field, link, replyIn) {
  const lists = records.map(({ request }) => request[field]);
  return records.map((record, index) => {
    const reply = lists[index + 1]?.[lists[index].length];
    const response = { ...record.response, id: `id_${index}`, ...(reply && replyIn(reply)) };
    const own = index === 0 ? {} : { [field]: lists[index].slice(lists[index - 1].length + 1) };
    return {
      ...record,
      request: { ...record.request, ...own, ...link(index > 0 ? `id_${index - 1}` : undefined) },
      response,
    };
  });
}

const byResponseId = ({ records }) =>
  chained(
    records,
    'input',
    (previous_response_id) => ({ previous_response_id }),
    (reply) => ({ output: [reply] }),
  );
const outlineOf = (records) =>
  reportOn(linesOf(records)).requests.map(({ hashes, messageCount, previousLine, verdict, turn }) => ({
    hashes,
    messageCount,
    previousLine,
    verdict,
    turn,
  }));

function longAgent(rounds) {
  const agent = Agent.warm('Responses').change((one) => (one.system = 'message_id: 1\n'));
  for (let round = 0; round < rounds; round++) agent.change(nextId).callTool('Seats left. '.repeat(40)).send(ALL);
  return agent;
}

test('a chain of response ids gives the prompts that whole requests would', () => {
  const agent = longAgent(40);
  expect(outlineOf(byResponseId(agent))).toEqual(outlineOf(agent.records));
});

test('a warm-up has no reply, so nothing is missing from the prompts after it', () => {
  const agent = longAgent(3);
  const [first, ...later] = byResponseId(agent);
  const warmUp = {
    ...first,
    request: { ...first.request, input: [], generate: false },
    response: { id: 'warm', output: [] },
  };
  const records = [warmUp, { ...first, request: { ...first.request, previous_response_id: 'warm' } }, ...later];
  const hashesOf = (some) => outlineOf(some).map(({ hashes }) => hashes);
  expect(hashesOf(records).slice(1)).toEqual(hashesOf(agent.records));
});

test('a system prompt among the messages is held with them', () => {
  const { records } = Agent.warm('Responses').ask().send();
  for (const { request } of records) request.input.unshift({ role: 'developer', content: 'Be brief.' });
  expect(outlineOf(byResponseId({ records }))).toEqual(outlineOf(records));
});

test('two requests that go on from one response keep apart', () => {
  const [first, second, third] = byResponseId(Agent.warm('Responses').ask().send());
  const fork = { ...third, request: { ...third.request, input: 'And on Sunday?' } };
  const [, , one, other] = outlineOf([first, second, third, fork]);
  expect([one.previousLine, other.previousLine]).toEqual([2, 2]);
  expect(one.hashes.messages).not.toBe(other.hashes.messages);
});

test('the diff of a chain holds the whole history', async () => {
  const agent = Agent.withNewId('Responses');
  const [before, after] = diffOf(await sessionOn(linesOf(byResponseId(agent))), 'r3');
  expect([before.marked, after.marked]).toEqual(['7', '8']);
  expect(after.text).toBe(diffOf(await sessionOn(agent.log), 'r3')[1].text);
});

test('a chain with a break at every step is read back in proportion to its length', () => {
  const readsFor = (rounds) => {
    const reads = vi.spyOn(RecordFile.prototype, 'recordAt');
    expect(reportOn(linesOf(byResponseId(longAgent(rounds)))).totals.breaks).toBeGreaterThan(rounds - 10);
    const { length } = reads.mock.calls;
    reads.mockRestore();
    return length;
  };
  expect(readsFor(120)).toBeLessThan(readsFor(30) * 5);
});

test('a link that leaves the log is an unknown prefix, and not a removed one', () => {
  const report = reportOn(linesOf(byResponseId(Agent.warm('Responses').ask().send().ask().send(ALL)).slice(2)));
  expect(report.requests).toMatchObject([
    { verdict: 'first', hashes: { messages: null }, messageCount: null },
    { previousLine: 1, break: { cause: 'unexplained', divergences: [] } },
  ]);
  expect(report.notices.join()).toContain('The server holds the start of 2 requests');
});

test('a conversation’s id names its latest request', () => {
  const agent = Agent.warm('Responses').ask().send();
  const records = chained(
    agent.records,
    'input',
    () => ({ conversation: 'conv_1' }),
    (reply) => ({ output: [reply] }),
  );
  const created = { url: '/v1/conversations', request: {}, response: { id: 'conv_1' } };
  expect(outlineOf([created, ...records]).map(({ hashes }) => hashes)).toEqual(
    outlineOf(agent.records).map(({ hashes }) => hashes),
  );
});

test('a thread inherits its tools and its system prompt', () => {
  const { records } = Chat.warm().ask().send();
  const link = (id) =>
    id
      ? { thread: { type: 'continue', previous_message_id: id }, system: undefined, tools: undefined }
      : { thread: { type: 'create' } };
  expect(outlineOf(chained(records, 'messages', link, ({ content }) => ({ content })))).toEqual(outlineOf(records));
});

test('Gemini’s cached content comes before each request that names it, and making it is no request', () => {
  const { records } = Agent.warm('Gemini');
  const { systemInstruction, tools } = records[0].request;
  const created = {
    url: '/v1beta/cachedContents',
    request: { systemInstruction, tools },
    response: { name: 'projects/1/cachedContents/abc' },
  };
  const naming = records.map(({ request: { contents }, ...rest }) => ({
    ...rest,
    request: { contents, cachedContent: 'cachedContents/abc' },
  }));
  const report = reportOn(linesOf([created, ...naming]));
  expect(report.requests.map(({ hashes }) => hashes)).toEqual(outlineOf(records).map(({ hashes }) => hashes));
  expect(verdictsOf(report)[1]).toBe('hit');
});
