import { expect, test } from 'vitest';
import { linesOf } from '../support/chat';
import { fixture, recordsIn, reportOn, verdictsOf } from '../support/logs';

function reportWith(edit) {
  const records = recordsIn(fixture('openai-chat.jsonl'));
  edit(records.at(-1), records);
  return reportOn(linesOf(records));
}
const lastBreakWith = (edit) => reportWith(edit).requests.at(-1).break;
const reads = ({ response: { usage } }, tokens) => (usage.prompt_tokens_details.cached_tokens = tokens);

test('paths are those of the body as logged', () => {
  const broke = lastBreakWith((last) => {
    reads(last, 0);
    last.request.prompt_cache_key = 'other';
    last.request.messages[2].tool_calls[0].function.arguments += ' ';
  });
  expect(broke.divergences.map(({ segment, path }) => `${segment} ${path}`)).toEqual([
    'settings prompt_cache_key',
    'messages messages[2].tool_calls[0].function.arguments',
  ]);
});

test('a moving prompt_cache_breakpoint is no change', () => {
  const report = reportWith((_, records) => {
    for (const record of records) {
      const last = record.request.messages.at(-1);
      last.content = [{ type: 'text', text: last.content, prompt_cache_breakpoint: { mode: 'explicit' } }];
      delete record.response;
    }
  });
  expect(verdictsOf(report).slice(1)).toEqual(['hit', 'break', 'hit']);
});

test('after six idle minutes, a read shows that the entry was there, and the change is the cause', () => {
  const breakWith = (read) =>
    lastBreakWith((last) => {
      last.timestamp = '2026-06-01T08:06:30Z';
      last.request.messages[3].content = '[cleared]';
      reads(last, read);
    });
  expect([breakWith(1408).cause, breakWith(0).cause]).toEqual(['compaction', 'expired']);
});

test('arguments with their keys in another order are that', () => {
  const broke = lastBreakWith((last, records) => {
    for (const record of records.slice(1)) {
      record.request.messages[2].tool_calls[0].function.arguments = record === last ? '{"b":2,"a":1}' : '{"a":1,"b":2}';
    }
    reads(last, 1408);
  });
  expect(broke.cause).toBe('key-order');
});

test('Claude in this shape follows its own rules', () => {
  const records = recordsIn(fixture('openrouter-claude.jsonl'));
  records[3].request.tool_choice = 'required';
  reads(records[3], 1400);
  expect(reportOn(linesOf(records)).requests[3].break.cause).toBe('params-changed');
});

test('a write count that a gateway leaves out is estimated, not zero', () => {
  const records = recordsIn(fixture('openrouter-claude.jsonl'));
  for (const { response } of records) delete response.usage.prompt_tokens_details.cache_write_tokens;
  const report = reportOn(linesOf(records));
  expect(verdictsOf(report)).toEqual(['first', 'hit', 'break', 'hit']);
  expect(report.requests[2]).toMatchObject({
    usage: { cacheWrite: 1671, source: 'estimated' },
    break: { estimated: true },
  });
});

test('without usage, no expiry is predicted within an hour', () => {
  const verdictAt = (timestamp) =>
    reportWith((last) => Object.assign(last, { timestamp, response: undefined })).requests.at(-1).verdict;
  expect([verdictAt('2026-06-01T08:59:00Z'), verdictAt('2026-06-01T09:02:00Z')]).toEqual(['hit', 'break']);
});
