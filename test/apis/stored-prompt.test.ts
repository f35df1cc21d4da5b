import { expect, test } from 'vitest';
import { copyOf } from '../redaction/support';
import { linesOf } from '../support/chat';
import { reportOn, runReport, saved } from '../support/logs';

const TURNS = ['Which boats sail today?', 'The Heron and the Puffin.', 'And tomorrow?'];

/** Two turns that read nothing, each with its own fields of the stored prompt. */
const logOf = (...prompts) =>
  linesOf(
    prompts.map((prompt, turn) => ({
      request: {
        prompt: { id: 'pmpt_ferry', ...prompt },
        input: TURNS.slice(0, 1 + 2 * turn).map((content, at) => ({ role: at % 2 ? 'assistant' : 'user', content })),
      },
      response: {
        model: 'gpt-5',
        output: [],
        usage: { input_tokens: 9000 + 20 * turn, input_tokens_details: { cached_tokens: 0 } },
      },
    })),
  );

test.each([
  ['prompt.variables.now', 'volatile-value', { variables: { now: '10:01' } }, { variables: { now: '10:02' } }],
  ['prompt.variables.status', 'system-changed', { variables: { status: 'calm' } }, { variables: { status: 'rough' } }],
  ['prompt.version', 'volatile-value', { version: '1' }, { version: '2' }],
  ['prompt.id', 'system-changed', {}, { id: 'pmpt_harbour' }],
])('a change in %s is a change of the system prompt', (path, cause, before, after) => {
  expect(reportOn(logOf(before, after)).requests[1].break).toMatchObject({
    cause,
    divergences: [{ segment: 'system', path }],
  });
});

test('a variable that is named as a secret stays covered', () => {
  const log = logOf({ variables: { password: 'walrus-1' } }, { variables: { password: 'walrus-2' } });
  const { output } = runReport(saved(log));
  expect(output).toContain('prompt.variables.password');
  expect(output).not.toContain('walrus');
});

test.each([0, 1, 2])('a redacted copy keeps the break, and loses the variables: seed %i', async (seed) => {
  const log = logOf({ variables: { now: '10:01', skipper: 'Ada' } }, { variables: { now: '10:02', skipper: 'Basil' } });
  const { causes, text } = await copyOf(saved(log), seed);
  expect(causes).toEqual(['volatile-value']);
  expect(text).not.toMatch(/skipper|Basil|ferry/);
});
