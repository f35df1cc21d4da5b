import { expect, test } from 'vitest';
import { Chat, logWithChange } from '../support/chat';
import { reportOn } from '../support/logs';
import { readingOf } from '../support/sessions';

const RUNS = [
  ['digits and commas', '', '1,'],
  ['letters', '', 'a'],
  ['words and hyphens', '', 'x-'],
  ['the parts of an id', 'user_id=', 'x.'],
  ['one key', 'sk-', 'x'],
];
const runOf = (start, unit) => start + unit.repeat(1e7 / unit.length);

test.each(RUNS)('a change beside 10 MB of %s is found', (_, start, unit) => {
  const run = runOf(start, unit);
  const report = reportOn(logWithChange(`Day 1 of ${run}`, `Day 2 of ${run}`));
  expect(report.requests[1].break.cause).toBe('volatile-value');
});

test.each(RUNS)('a call that writes 10 MB of %s again is seen not to have read it', (_, start, unit) => {
  const records = [];
  for (const day of [1, 2]) {
    const chat = new Chat({ records });
    chat.system[1] = `Day ${day} of ${runOf(start, unit)}`;
    chat.ask(`Question ${day}`).send('miss');
  }
  expect(readingOf(records).items[0].loss.lostTokens).toBeGreaterThan(1e6);
});
