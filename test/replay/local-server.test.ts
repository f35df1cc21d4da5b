import { expect, test } from 'vitest';
import { linesOf, START } from '../support/chat';
import { reportOn, saved } from '../support/logs';

const BYTES_PER_TOKEN = 4;
const RATES = { input: 3, cacheRead: 0.3, output: 0 };

const rulesOf = (count) =>
  Array.from({ length: count }, (_, number) => `Rule ${number}: check the tide before each crossing.`).join('\n');

const askOf = (number) => `${number} tickets, please. `.repeat(20).trim();

/** A log of a server that reads, to the token, what a prompt shares with the one just before it. */
function logOf(bodies) {
  let last = '';
  const records = bodies.map((body, index) => {
    const text = JSON.stringify(body);
    let shared = 0;
    while (shared < last.length && last[shared] === text[shared]) shared++;
    last = text;
    const [prompt, read] = [text.length, shared].map((bytes) => Math.floor(bytes / BYTES_PER_TOKEN));
    return {
      timestamp: new Date(START + index * 5000).toISOString(),
      request: { model: 'tiny.gguf', ...body },
      response: {
        usage: { prompt_tokens: prompt, prompt_tokens_details: { cached_tokens: read }, completion_tokens: 1 },
      },
    };
  });
  return linesOf(records);
}

/** What the plan promises for the first requests, as a share of what the second ones cost. */
function promiseOverCost(wasteful, fixed) {
  const prices = saved(JSON.stringify({ 'tiny.gguf': RATES }));
  const [before, after] = [wasteful, fixed].map((bodies) => reportOn(logOf(bodies), '--prices', prices));
  const saving = before.items.reduce((sum, { status, amount }) => sum + (status === 'fix' ? amount : 0), 0);
  return (before.totals.cost - saving) / after.totals.cost;
}

test('reads are not rounded down as a provider rounds them', () => {
  const rubric = rulesOf(84);
  const calls = (textOf) =>
    Array.from({ length: 30 }, (_, number) => ({
      messages: [{ role: 'user', content: textOf(askOf(number)) }],
    }));
  const [wasteful, fixed] = [calls((own) => `${own}\n\n${rubric}`), calls((own) => `${rubric}\n\n${own}`)];
  expect(Math.abs(promiseOverCost(wasteful, fixed) - 1)).toBeLessThan(0.1);
});

test('a first tool that was not read from an older entry does not shrink the promise', () => {
  const tools = [0, 1, 2, 3, 4, 5].map((number) => ({
    type: 'function',
    function: { name: `tool_${number}`, description: rulesOf(14) },
  }));
  const system = rulesOf(120);
  const calls = (toolsAt) =>
    Array.from({ length: 8 }, (_, number) => ({
      tools: toolsAt(number),
      messages: [
        { role: 'system', content: system },
        { role: 'user', content: askOf(number) },
      ],
    }));
  // Each list starts with one of two tools, and no two lists agree for long.
  const shuffled = (number) => {
    const rest = tools.toSpliced(number % 2, 1);
    const turn = (number >> 1) % rest.length;
    return [tools[number % 2], ...rest.slice(turn), ...rest.slice(0, turn)];
  };
  expect(
    Math.abs(
      promiseOverCost(
        calls(shuffled),
        calls(() => tools),
      ) - 1,
    ),
  ).toBeLessThan(0.1);
});
