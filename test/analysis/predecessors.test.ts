import { expect, test } from 'vitest';
import { says } from '../../src/sample/agent';
import { Chat, linesOf } from '../support/chat';
import { reportOn, verdictsOf } from '../support/logs';

const previousLines = (records) => reportOn(linesOf(records)).requests.map((request) => request.previousLine);
const fail = (record) => (record.response = { status: 529 });

/** Another conversation of the same agent, which starts with these messages. */
function sibling(chat, seed, messages = []) {
  return Object.assign(new Chat({ seed, records: chat.records }), {
    tools: chat.tools,
    system: chat.system,
    messages: structuredClone(messages),
    cached: chat.cached,
  });
}

test('interleaved agents with the same tools and system prompt keep apart', () => {
  const ada = new Chat().ask('Boats?').send('miss');
  const bo = sibling(ada, 2).ask('Piers?').send(1500);
  for (const chat of [ada, bo, bo, ada]) chat.callTool().send();
  const report = reportOn(ada.log);
  expect(report.requests.map((request) => request.previousLine)).toEqual([null, null, 1, 2, 4, 3]);
  expect(new Set(report.requests.map((request) => request.conversation)).size).toBe(2);
  expect(report.totals.breaks).toBe(0);
});

test('a stock reply does not tie two conversations together', () => {
  const done = (chat) =>
    chat.change(({ messages }) => messages.push(says('assistant', 'Done.'), says('user', chat.prose.id(''))));
  const ada = done(Chat.warm().callTool().callTool()).send();
  done(sibling(ada, 2).ask('Piers?').callTool().callTool().callTool()).callTool().send('miss');
  expect(previousLines(ada.records).at(-1)).toBeNull();
});

test('a fork goes on from the request that it continues', () => {
  const chat = Chat.warm();
  const fork = sibling(chat, 2, chat.messages);
  chat.callTool().send().callTool().send();
  fork.ask().send();
  expect(previousLines(chat.records)).toEqual([null, 1, 2, 3, 2]);
  expect(reportOn(chat.log).totals.breaks).toBe(0);
});

test('a failed attempt is passed over, and stays in its turn', () => {
  const report = reportOn(
    Chat.warm()
      .ask()
      .send('hit', { edit: fail })
      .change((chat) => (chat.cached = 1e4))
      .send().log,
  );
  expect(verdictsOf(report)).toEqual(['first', 'hit', 'failed', 'hit']);
  expect(report.requests[3]).toMatchObject({ previousLine: 2, turn: report.requests[2].turn });
});

test('a restart opens a new conversation, whatever it shares', () => {
  const chat = Chat.warm()
    .change(({ messages }) => messages.splice(1))
    .send('miss')
    .callTool()
    .send();
  expect(previousLines(chat.records)).toEqual([null, 1, null, 3]);
});

test('lines in order of completion are put in order of start', () => {
  const [first, second, third] = Chat.warm().ask().send().records;
  expect(reportOn(linesOf([third, first, second])).requests).toMatchObject([
    { line: 2, previousLine: null },
    { line: 3, previousLine: 2 },
    { line: 1, previousLine: 3 },
  ]);
});

test('the logged reply tells twins apart', () => {
  const ada = new Chat().ask('Boats?');
  const bo = sibling(ada, 2, ada.messages);
  for (const chat of [ada, bo]) {
    chat.send('miss').callTool();
    chat.records.at(-1).response.content = chat.messages[1].content;
  }
  ada.send();
  bo.send();
  expect(previousLines(ada.records)).toEqual([null, null, 1, 2]);
});

test('a turn starts with the user’s words, not with a result or a reminder', () => {
  const chat = Chat.warm().ask('<system-reminder>It rains.</system-reminder>').send().ask('And tomorrow?').send();
  expect(reportOn(chat.log).requests.map((request) => request.turn)).toEqual(['t1', 't1', 't1', 't4']);
});

test('with conversation ids too, a fork goes on from the request that it continues', () => {
  const chat = Chat.warm();
  const fork = sibling(chat, 2, chat.messages);
  chat.callTool().send().callTool().send();
  fork.ask().send();
  const withIds = chat.records.map(({ timestamp, request }) => ({
    stage: 'request',
    sessionId: 'ferry',
    ts: timestamp,
    payload: request,
  }));
  expect(previousLines(withIds)).toEqual([null, 1, 2, 3, 2]);
});

test('a reply that two requests got tells nothing', () => {
  const reply = says('assistant', 'The last boat leaves the North Quay at nine, and takes bicycles. '.repeat(2));
  const answer = (record) => (record.response.content = reply.content);
  const ada = new Chat().ask('Boats?').send('miss', { edit: answer });
  sibling(ada, 2).ask('Bicycles?').send('miss', { edit: answer });
  ada.change(({ messages }) => messages.push(reply, says('user', 'Thanks.'))).send();
  expect(previousLines(ada.records)).toEqual([null, null, 1]);
});

/** Each history is a string, in which a letter is one message. The user and the assistant take turns. */
function predecessorOf(last, ...earlier) {
  const chat = new Chat();
  for (const history of [...earlier, last]) {
    const [letters, system = 'Be brief.'] = history.split(' ');
    chat.system[0] = system;
    chat.messages = [...letters].map((letter, index) => says(index % 2 ? 'assistant' : 'user', letter));
    chat.send('miss');
  }
  return previousLines(chat.records).at(-1);
}

test.each([
  ['is as long as the history', 'abcdefg', 'abcxy', 'abc'],
  ['has the fewest messages that match nothing', 'abcdefghi', 'abx', 'abxyz'],
  ['has the same tools and system prompt', 'abcdefg', 'abx', 'aby Other.'],
])('of two requests that share as much, the predecessor %s', (_, last, right, wrong) => {
  expect(predecessorOf(last, right, wrong)).toBe(1);
  expect(predecessorOf(last, wrong, right)).toBe(2);
});
