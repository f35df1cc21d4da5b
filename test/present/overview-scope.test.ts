import { expect, test } from 'vitest';
import { restoreScope } from '../../src/present/overview/scope';

test('a stored overview keeps its period and its paths, and a missing or wrong field gets its default', () => {
  expect(restoreScope({ days: 7, paths: ['/logs'] })).toEqual({ days: 7, paths: ['/logs'] });
  expect(restoreScope({ days: null, paths: ['/logs'] })).toEqual({ days: undefined, paths: ['/logs'] });
  expect(restoreScope(undefined)).toEqual({ days: undefined, paths: [] });
});
