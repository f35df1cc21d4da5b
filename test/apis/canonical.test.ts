import { expect, test } from 'vitest';
import { canonical } from '../../src/apis/canonical';
import { messagesApi } from '../../src/apis/messages';

test('a field named __proto__ is kept like any other', () => {
  const text = '{"type":"text","text":"hi","__proto__":{"a":1}}';
  expect(JSON.stringify(canonical(JSON.parse(text), messagesApi.spelling))).toBe(text);
});
