import { expect, test } from 'vitest';
import { PriceList } from '../../src/providers/rates';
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
