import { expect, test } from 'vitest';
import { canonical } from '../../src/prompt/canonical';

test('a field named __proto__ is kept like any other', () => {
  const text = '{"type":"text","text":"hi","__proto__":{"a":1}}';
  expect(JSON.stringify(canonical(JSON.parse(text)))).toBe(text);
});
