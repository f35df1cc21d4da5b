import { expect, test } from 'vitest';
import { cacheRulesFor } from '../../src/providers';

test.each([
  ['claude-opus-5', 512],
  ['claude-sonnet-5-5', 512],
  ['claude-fable-5', 512],
  ['claude-sonnet-5', 1024],
  ['claude-opus-4-20250514', 1024],
  ['claude-opus-4-8', 1024],
  ['us.anthropic.claude-sonnet-4-5-20250929-v1:0', 1024],
  ['claude-opus-4-7', 2048],
  ['claude-3-5-haiku-20241022', 2048],
  ['anthropic/claude-opus-4.6', 4096],
  ['claude-haiku-4-5@20251001', 4096],
])('%s caches from %i tokens', (model, minimum) => {
  expect(cacheRulesFor(undefined, { model, hasBreakpoints: true }).minimumTokens).toBe(minimum);
});
