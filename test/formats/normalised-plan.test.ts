import { expect, test } from 'vitest';
import { fixture, runReport } from '../support/logs';

test.each([
  ['otlp.jsonl', /1\. +−\$[\d.]+ +`message_id`/],
  // Its user cannot change Copilot's prompts.
  ['copilot', /1× +Not yours: `message_id`/],
])('the list for %s names the break, and asks for no breakpoint', (name, line) => {
  const { output } = runReport(fixture(name));
  expect(output).toMatch(line);
  expect(output).not.toMatch(/cache_control|Leave it as it is/);
});
