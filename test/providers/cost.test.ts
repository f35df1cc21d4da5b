import { calcPrice } from '@pydantic/genai-prices';
import { expect, test } from 'vitest';
import { listCost, lossOn } from '../../src/providers/cost';
import { PriceList } from '../../src/providers/rates';
import { RECENT_PRICES } from '../../src/providers/recent-prices';
import { Agent } from '../support/apis';
import { Chat, linesOf, logWithChange, START } from '../support/chat';
import { fixture, recordsIn, reportAt, reportOn } from '../support/logs';

const SONNET = { input: 3, cacheWrite5m: 3.75, cacheWrite1h: 6, cacheRead: 0.3, output: 15 };
const ratesFor = (model, custom = {}) => new PriceList(custom).ratesFor({ model, time: START }, 1000);

test.each([
  'claude-sonnet-4-6',
  'claude-sonnet-4-5-20250929',
  'anthropic/claude-sonnet-4.5',
  'anthropic/claude-sonnet-4-6',
])('%s has Sonnet’s rates', (model) => expect(ratesFor(model)).toEqual(SONNET));

test('the user’s price wins, and its write rates follow from its input rate', () => {
  const custom = { 'claude-sonnet-4-6': { input: 4, cacheRead: 0.2, output: 20 } };
  expect(ratesFor('claude-sonnet-4-6', custom)).toEqual({
    input: 4,
    cacheWrite5m: 5,
    cacheWrite1h: 8,
    cacheRead: 0.2,
    output: 20,
  });
});

test.each(['ferry-1', 'constructor'])(
  'the unknown model %s is unpriced, and its break is counted in tokens',
  (model) => {
    const { requests, totals, notices } = reportOn(logWithChange('a', 'b').replaceAll('claude-sonnet-4-6', model));
    expect(requests.map((request) => request.cost)).toEqual([null, null]);
    expect(totals).toMatchObject({ cost: null, wasted: null, lostTokens: requests[0].usage.cacheWrite });
    expect(notices.join()).toContain('prefixbreak.prices');
  },
);

const MILLION_EACH = {
  input_tokens: 1e6,
  cache_creation_input_tokens: 1e6,
  cache_read_input_tokens: 1e6,
  output_tokens: 1e6,
};
const costWith = (more, respell = (log) => log) =>
  reportOn(
    respell(
      new Chat().ask().send('miss', { edit: (record) => (record.response.usage = { ...MILLION_EACH, ...more }) }).log,
    ),
  ).totals.cost;

test.each([
  [{}, 22.05],
  [{ cache_creation: { ephemeral_5m_input_tokens: 6e5, ephemeral_1h_input_tokens: 4e5 } }, 22.95],
  [{ service_tier: 'batch' }, 11.025],
  [{ inference_geo: 'us' }, 24.255],
  [{ speed: 'fast' }, 44.1],
])('a million tokens of each kind with %j cost $%f', (more, dollars) => {
  expect(costWith(more)).toBeCloseTo(dollars, 6);
});

test('where usage does not split the write, the markers do', () => {
  expect(costWith({}, (log) => log.replaceAll('"ephemeral"', '"ephemeral","ttl":"1h"'))).toBeCloseTo(24.3, 6);
});

test('what a gateway says it charged is the cost', () => {
  const records = recordsIn(fixture('openrouter-claude.jsonl'));
  expect(reportAt(fixture('openrouter-claude.jsonl')).requests[0].cost).toBe(records[0].response.usage.cost);
  records[0].response.usage.cost = 7;
  expect(reportOn(linesOf(records)).requests[0].cost).toBe(7);
});

test.each([...RECENT_PRICES.keys()])('the price library still lacks %s: once it has it, take the row out', (model) => {
  expect(calcPrice({}, model)).toBeNull();
  expect(ratesFor(model)).toBeDefined();
});

test.each([
  ['claude-opus-5[1m]', 5],
  ['claude-opus-5-6[1m]', 4],
  ['anthropic/claude-opus-5.6', 4],
  ['claude-opus-4@20250514', 15],
  ['eu.anthropic.claude-fable-5-1', 11],
  ['global.anthropic.claude-sonnet-5-6-v1:0', 2],
  ['models/gemini-2.5-pro', 1.25],
])('%s costs $%d for input', (model, input) => expect(ratesFor(model).input).toBeCloseTo(input, 9));

test.each([
  ['gpt-5.5', 'flex', 2.5],
  ['gpt-5.5', 'priority', 12.5],
  ['gpt-6.2-sol', 'priority', 4],
  ['gemini-2.5-pro', 'priority', undefined],
])('%s in the %s tier costs $%s for input', (model, tier, input) => {
  expect(new PriceList().ratesFor({ model, terms: { tier } }, 1000)?.input).toBe(input);
});

test('a model on the user’s own machine has no list price', () => {
  expect(new PriceList().ratesFor({ model: 'deepseek-chat', host: 'localhost:11434' }, 1000)).toBeUndefined();
});

test('compaction and advisor passes are billed on top, the advisor at its own model', () => {
  const pass = (type, model = undefined) => ({ type, model, input_tokens: 1e6, output_tokens: 0 });
  expect(costWith({ iterations: [pass('compaction'), pass('advisor_message', 'claude-opus-5')] })).toBeCloseTo(
    22.05 + 3 + 5,
    6,
  );
});

test('the one-hour sum starts from what the gateway charged', () => {
  const { records } = Chat.warm().ask().send('miss', { after: 600 });
  const listed = reportOn(linesOf(records));
  records.forEach(({ response }, index) => (response.usage.cost = listed.requests[index].cost * 10));
  const { oneHourEntries, totals } = reportOn(linesOf(records));
  expect(oneHourEntries.costNow).toBe(totals.cost);
  expect(oneHourEntries.cost).toBeCloseTo(listed.oneHourEntries.cost * 10, 9);
});

test('a gateway’s discount lowers a loss, and its markup does not raise it', () => {
  const usage = { input: 0, cacheWrite: 1e6, cacheRead: 0, source: 'logged' } as const;
  const lossAt = (share) => lossOn(1e6, { ...usage, billed: listCost(usage, SONNET) * share }, SONNET);
  expect([0.5, 2].map(lossAt)).toEqual([expect.closeTo(3.45 / 2), expect.closeTo(3.45)]);
});

test('lost tokens are priced as one-hour writes first, then as five-minute writes, then as input', () => {
  const usage = { input: 1e6, cacheWrite: 2e6, cacheWrite1h: 1e6, cacheRead: 0, source: 'logged' } as const;
  expect([1e6, 2e6, 3e6].map((tokens) => lossOn(tokens, usage, SONNET))).toEqual(
    [5.7, 5.7 + 3.45, 5.7 + 3.45 + 2.7].map((dollars) => expect.closeTo(dollars)),
  );
});

test('the rate for long prompts starts above its threshold', () => {
  const inputAt = (tokens) => new PriceList().ratesFor({ model: 'gpt-6.2-sol' }, tokens).input;
  expect([272_000, 272_001].map(inputAt)).toEqual([2, 4]);
});

test('OpenAI’s writes cost twice as much for an entry that lasts over an hour', () => {
  const usage = { prompt_tokens: 1e5, prompt_tokens_details: { cached_tokens: 0, cache_write_tokens: 1e5 } };
  const costFor = (ttl) => {
    const agent = new Agent('Chat', { model: 'gpt-6.2-sol', prompt_cache_options: { ttl } });
    return reportOn(agent.ask().send(0, { edit: (record) => (record.response = { usage }) }).log).totals.cost;
  };
  expect(['1h', '12h'].map(costFor)).toEqual([expect.closeTo(0.25), expect.closeTo(0.5)]);
});

test.each([[undefined], [{ ttl_30m_tokens: 0, ttl_12h_tokens: 1e5 }]])(
  'twelve hours cost the same when a marker asks for them (split in usage: %j)',
  (cache_write_tokens_details) => {
    const prompt_tokens_details = { cached_tokens: 0, cache_write_tokens: 1e5, cache_write_tokens_details };
    const content = [{ type: 'text', text: 'Hello', prompt_cache_breakpoint: { mode: 'explicit', ttl: '12h' } }];
    const edit = (record) => {
      record.request.messages = [{ role: 'user', content }];
      record.response = { usage: { prompt_tokens: 1e5, prompt_tokens_details } };
    };
    const { log } = new Agent('Chat', { model: 'gpt-6.2-sol' }).ask().send(0, { edit });
    expect(reportOn(log).totals.cost).toBeCloseTo(0.5);
  },
);
