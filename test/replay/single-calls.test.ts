// Applications whose calls are independent. Each is run as it is, and again with its advice taken.
import { expect, test } from 'vitest';
import { linesOf } from '../support/chat';
import { reportOn } from '../support/logs';
import { MockCache } from '../support/mock-cache';
import { at } from '../support/sessions';
import { diceFor, prose } from './support/writer';

const CALLS = 24;
const text = (tokens, ...names) => prose('lines', tokens, ...names);
const marked = (words) => ({ type: 'text', text: words, cache_control: { type: 'ephemeral' } });
const user = (content) => ({ role: 'user', content });
const range = (length) => [...Array(length).keys()];
const picked = (count, of, call) => diceFor('pick', call).shuffled(range(of)).slice(0, count);
const RULES = text(4000, 'rules');

/** The report on calls to a model on which other settings lose the whole prompt. */
function reportOnCalls(bodyOf) {
  const cache = new MockCache();
  const records = range(CALLS).map((call) => {
    const question = text(30, 'question', call);
    const request = { model: 'claude-sonnet-4-6', system: [marked(RULES)], messages: [user(question)] };
    Object.assign(request, bodyOf(call, question));
    const { total, read, written } = cache.marked(JSON.stringify(request.output_config ?? ''), request);
    const usage = {
      input_tokens: total - read - written,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: written,
      output_tokens: 50,
    };
    const content = [{ type: 'text', text: text(50, 'reply', call) }];
    return { timestamp: at(call * 10), request, response: { type: 'message', role: 'assistant', content, usage } };
  });
  return reportOn(linesOf(records));
}

function expectPromiseKept({ plan }, fixed) {
  expect(plan.costAfter).toBeLessThan(0.8 * plan.cost);
  expect(Math.abs(plan.costAfter - fixed.totals.cost)).toBeLessThan(0.1 * plan.cost);
  expect(fixed.health).toBe('healthy');
}

const adviceIn = ({ plan }) => plan.steps.map(({ advice }) => advice).join(' ');
const toolsOf = (numbers) => ({
  tools: numbers.map((number) => ({
    name: `tool_${number}`,
    description: text(300, 'tool', number),
    input_schema: {},
  })),
});

test('all tools are advised if the log has shown most of them', () => {
  const report = reportOnCalls((call) => toolsOf(picked(3, 20, call)));
  expect(adviceIn(report)).toContain('Always send all tools');
  expectPromiseKept(
    report,
    reportOnCalls(() => toolsOf(range(20))),
  );
});

test('they are not if the log shows a few of a large catalogue, which would cost more', () => {
  const report = reportOnCalls((call) => toolsOf(picked(3, 300, call)));
  expect(reportOnCalls(() => toolsOf(range(300))).totals.cost).toBeGreaterThan(report.totals.cost);
  expect(adviceIn(report)).not.toContain('Always send all tools');
});

const examples = (numbers) =>
  numbers.flatMap((number) => [
    user(text(250, 'asked', number)),
    { role: 'assistant', content: text(150, 'said', number) },
  ]);

test('examples that are picked for each call are no history, and break nothing', () => {
  const report = reportOnCalls((call, question) => ({ messages: [...examples(picked(4, 12, call)), user(question)] }));
  expect(report).toMatchObject({ health: 'healthy', totals: { breaks: 0 }, plan: { steps: [] } });
});

test('a chat that rewords its old questions and replies is still one conversation', () => {
  const turn = (call) => [user(`Question ${call}`), { role: 'assistant', content: `Bot: ${text(50, 'reply', call)}` }];
  const { requests } = reportOnCalls((call, question) => ({
    messages: [...range(call).slice(-4).flatMap(turn), user(question)],
  }));
  expect(requests.slice(2).map(({ line, previousLine }) => line - previousLine)).toEqual(Array(CALLS - 2).fill(1));
});

test('a name goes behind the examples that all calls share, and not only to the end of the system prompt', () => {
  const shown = examples(range(10));
  shown.push({ ...shown.pop(), content: [marked(text(150, 'last'))] });
  const name = (call) => `This ticket is for ${text(3, 'name', call)}`;
  const report = reportOnCalls((call, question) => ({
    system: `You label tickets.\n${name(call)}`,
    messages: [...shown, user(question)],
  }));
  expect(adviceIn(report)).toContain(
    'Move `This ticket is for …` from the system prompt to the start of the first user message after the examples',
  );
  const fixed = (call, question) => ({
    system: 'You label tickets.',
    messages: [...shown, user(`${name(call)}\n${question}`)],
  });
  expectPromiseKept(report, reportOnCalls(fixed));
});

test('an output schema that differs for each call is the fault, and not the breakpoint', () => {
  const withSchema = (values) => ({ output_config: { format: { type: 'json_schema', schema: { enum: values } } } });
  const report = reportOnCalls((call) => withSchema(picked(5, 900, call)));
  expect(adviceIn(report)).toMatch(/^Use the same settings for all these requests[^`]*$/);
  expectPromiseKept(
    report,
    reportOnCalls(() => withSchema([])),
  );
});

test('the same lines in another order are to be sorted', () => {
  const policies = (order) => ({ system: [marked(order.map((number) => prose('one-line', 100, number)).join('\n'))] });
  const report = reportOnCalls((call) => policies(picked(40, 40, call)));
  expect(adviceIn(report)).toMatch(/^Send the parts that all prompts share in one fixed order/);
  expectPromiseKept(
    report,
    reportOnCalls(() => policies(range(40))),
  );
});

test('examples in tags that are shuffled for each call are to be kept in one order', () => {
  const example = (number) =>
    `<example>\n${prose('one-line', 150, 'example', number)}\nScore: ${number % 3}\n</example>`;
  const shown = (order) => ({ system: [marked([text(200, 'task'), ...order.map(example)].join('\n'))] });
  const report = reportOnCalls((call) => shown(picked(20, 20, call)));
  expect(adviceIn(report)).toMatch(/^Send the parts that all prompts share in one fixed order/);
  expectPromiseKept(
    report,
    reportOnCalls(() => shown(range(20))),
  );
});

test('a breakpoint goes on a whole block, where splitting the next one would gain a few tokens', () => {
  const report = reportOnCalls((call, question) => ({
    system: [{ type: 'text', text: RULES }],
    messages: [user([marked(`Label this ticket.\n${question}`)])],
  }));
  expect(adviceIn(report)).toMatch(/^Mark the .*block of the system prompt/);
  expect(adviceIn(report)).not.toContain('Split');
});

test('advice that names only the first of many varying lines says so', () => {
  const scattered = (call) => range(12).map((part) => `${text(400, 'part', part)}\nAsk desk ${call} of pier ${part}.`);
  expect(adviceIn(reportOnCalls((call) => ({ system: [marked(scattered(call).join('\n'))] })))).toMatch(
    /^Move `Ask desk …` to the end[^]*The preview shows all 11 places/,
  );
});
