import { expect, test } from 'vitest';
import { linesOf, START } from '../support/chat';
import { reportOn, verdictsOf } from '../support/logs';

/** A conversation whose prompts have these tokens, at four bytes each, with the usage that a host logged for them. */
function conversation(turns, host = 'gateway.test', bytesPerToken = 4) {
  const messages = [];
  let tokens = 0;
  return turns.map(([prompt, input, read], turn) => {
    if (turn > 0) messages.push({ role: 'assistant', content: 'Yes.' });
    messages.push({ role: 'user', content: host.padEnd((prompt - tokens) * (turn > 0 ? bytesPerToken : 4), '.') });
    tokens = prompt;
    return {
      timestamp: START + turn * 10_000,
      url: `https://${host}/v1/messages`,
      request: { model: 'glm-5', system: 'Count the barges.', messages: [...messages] },
      response: { usage: { input_tokens: input, cache_read_input_tokens: read, cache_creation_input_tokens: 0 } },
    };
  });
}
const inputsOf = (report) => report.requests.map(({ usage }) => usage.input);

const INSIDE = [
  [8000, 8000, 0],
  [8500, 8500, 8000],
  [9000, 9000, 8500],
];

test('reads that a gateway left in the input are neither lost nor billed twice', () => {
  const report = reportOn(linesOf(conversation(INSIDE)));
  expect(verdictsOf(report).slice(1)).toEqual(['hit', 'hit']);
  expect(inputsOf(report)).toEqual([8000, 500, 500]);
  expect(report).toMatchObject({ health: 'healthy', items: [] });
});

test('a real miss behind such a gateway is still a break, of its real size', () => {
  const { requests } = reportOn(linesOf(conversation([...INSIDE, [9500, 9500, 2000]])));
  expect(requests[3].break.lostTokens).toBe(7000);
});

test('it also shows in a log that starts with a warm cache', () => {
  const turns = [
    [12_000, 12_000, 8000],
    [12_200, 12_200, 12_000],
  ];
  expect(inputsOf(reportOn(linesOf(conversation(turns))))).toEqual([4000, 200]);
});

test('another host of the same model keeps its own counts', () => {
  const honest = conversation(
    INSIDE.map(([prompt, , read]) => [prompt, prompt - read, read]),
    'honest.test',
  );
  const report = reportOn(linesOf([...conversation(INSIDE), ...honest]));
  expect(inputsOf(report)).toEqual([8000, 8000, 500, 500, 500, 500]);
});

test('a host that counts rightly and reads only the start keeps its breaks', () => {
  const turns = INSIDE.map(([prompt], turn) => [prompt, prompt - Math.sign(turn) * 3000, Math.sign(turn) * 3000]);
  expect(verdictsOf(reportOn(linesOf(conversation(turns)))).slice(1)).toEqual(['break', 'break']);
});

test('dense text is not taken for a read that was counted twice', () => {
  const turns = [
    [2000, 2000, 0],
    [8000, 6000, 2000],
  ];
  expect(inputsOf(reportOn(linesOf(conversation(turns, 'gateway.test', 1.4))))).toEqual([2000, 6000]);
});

test('one input below its read shows that the host counts them apart', () => {
  expect(inputsOf(reportOn(linesOf(conversation([...INSIDE, [9500, 500, 9000]]))))).toEqual([8000, 8500, 9000, 500]);
});
