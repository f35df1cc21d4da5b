import { expect, test } from 'vitest';
import { logWithChange } from '../support/chat';
import { reportOn } from '../support/logs';

test.each([
  ['digits and commas', '', '1,'],
  ['letters', '', 'a'],
  ['words and hyphens', '', 'x-'],
  ['the parts of an id', 'user_id=', 'x.'],
  ['one key', 'sk-', 'x'],
])('a change beside 10 MB of %s is found', (_, start, unit) => {
  const run = start + unit.repeat(1e7 / unit.length);
  const report = reportOn(logWithChange(`Day 1 of ${run}`, `Day 2 of ${run}`));
  expect(report.requests[1].break.cause).toBe('volatile-value');
});
