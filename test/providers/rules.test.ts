import { expect, test } from 'vitest';
import { Agent, ALL, nextId } from '../support/apis';
import { Chat, linesOf } from '../support/chat';
import { reportOn, verdictsOf } from '../support/logs';

const causeOf = (agent) => reportOn(agent.log).requests.at(-1).break?.cause;

test.each([
  [{ model: 'gpt-5.5' }, 2176],
  [{ model: 'gemini-2.5-pro' }, 4096],
  [{ model: 'deepseek-v4-flash' }, 256],
  [{ model: 'claude-sonnet-4-6', url: 'https://api.deepseek.com/chat/completions' }, 256],
  [{ model: 'moonshotai/kimi-k2' }, 1024],
  [{ model: 'glm-4.6' }, 1024],
  [{ model: 'grok-4' }, 1024],
  [{ model: 'mistral-large-latest' }, 1024],
  [{ model: 'qwen3:8b' }, 1024],
  [{ model: 'ferry-1' }, 2176],
])('with %j and no change, a read may fall %i tokens short', (fields, slack) => {
  const causeAt = (short) => causeOf(Agent.warm('Chat', fields).ask().send(short));
  expect([causeAt(slack), causeAt(slack + 1)]).toEqual([undefined, 'unexplained']);
});

test('with a change, one step is enough, unless the read got past the change', () => {
  const edited = (edit, short, api = 'Chat') => causeOf(Agent.warm(api).change(edit).ask().send(short));
  const editResult = ({ history }) => (history[1].result += '!');
  expect([edited(editResult, 128), edited(editResult, 129)]).toEqual([undefined, 'history-edited']);
  expect(edited(({ tools }) => tools.reverse(), 500, 'Responses')).toBeUndefined();
});

test('an automatic cache behind a Messages body is held to its whole prompt', () => {
  const pinned = ({ response: { usage } }) =>
    Object.assign(usage, {
      input_tokens: usage.cache_creation_input_tokens + usage.cache_read_input_tokens - 300,
      cache_creation_input_tokens: 0,
      cache_read_input_tokens: 300,
    });
  const reportFor = (model) => {
    const { records } = new Chat({ length: 20_000 })
      .change((chat) => (chat.model = model))
      .ask()
      .send('miss')
      .ask()
      .send()
      .ask()
      .send();
    records.forEach(pinned);
    return reportOn(linesOf(records));
  };
  expect(verdictsOf(reportFor('deepseek-v4-flash'))).toEqual(['first', 'break', 'break']);
  expect(verdictsOf(reportFor('ferry-1'))).toEqual(['first', 'break', 'break']);
  expect(reportFor('claude-sonnet-4-6').health).not.toBe('healthy');
});

test.each([
  [{}, 20, 'unexplained'],
  [{}, 40, 'expired'],
  [{ prompt_cache_retention: 'in_memory' }, 20, 'expired'],
  [{ model: 'gpt-5.6-sol', prompt_cache_options: { ttl: '12h' } }, 600, 'unexplained'],
  [{ model: 'gemini-2.5-pro' }, 600, 'unexplained'],
])('with %j, a miss after %i minutes is %s', (fields, minutes, cause) => {
  expect(
    causeOf(
      Agent.warm('Chat', fields)
        .ask()
        .send(ALL, { after: minutes * 60 }),
    ),
  ).toBe(cause);
});

test('within the hour, a change at the very start explains a read of nothing better than the pause', () => {
  expect(causeOf(Agent.warm('Chat').change(nextId).ask().send(ALL, { after: 2400 }))).toBe('volatile-value');
});

test('a lifetime is not blamed where the log has a hit after as long a pause, earlier or later', () => {
  const causesWith = (...steps) => {
    const chat = steps.reduce((one, [cache, after]) => one.ask().send(cache, { after }), Chat.warm());
    return reportOn(chat.log).requests.flatMap((request) => request.break?.cause ?? []);
  };
  expect(causesWith(['hit', 900], ['miss', 900], ['miss', 901])).toEqual(['unexplained', 'expired']);
  expect(causesWith(['miss', 600], ['hit', 900])).toEqual(['unexplained']);
});

test.each([
  ['claude-sonnet-4-6', { thinking: { type: 'disabled' } }, 'hit'],
  ['claude-opus-5', { thinking: { type: 'disabled' } }, 'break'],
  ['claude-opus-5', { thinking: { type: 'adaptive' } }, 'hit'],
  ['claude-opus-5-6', { output_config: { effort: 'medium' } }, 'hit'],
  ['claude-opus-5', { output_config: { effort: 'medium' } }, 'break'],
])('on %s, spelling out %j is a %s', (model, settings, verdict) => {
  const chat = new Chat()
    .change((one) => (one.model = model))
    .ask()
    .send('unlogged');
  expect(
    verdictsOf(
      reportOn(
        chat
          .change((one) => (one.settings = settings))
          .ask()
          .send('unlogged').log,
      ),
    )[1],
  ).toBe(verdict);
});

test('an absent read is 0 only on a host that logs reads, and never a 0', () => {
  const absent = ({ response }) => delete response.usage.prompt_tokens_details;
  const lastOf = (first, second) =>
    reportOn(
      new Agent('Chat', { model: 'glm-4.6' })
        .ask()
        .send(0, { edit: first })
        .ask()
        .send(0, { edit: second })
        .ask()
        .send(0, { edit: absent }).log,
    ).requests[2];
  expect(lastOf(absent, undefined)).toMatchObject({ verdict: 'break', usage: { cacheRead: 0, source: 'logged' } });
  expect(lastOf(undefined, undefined)).toMatchObject({ verdict: 'unknown', usage: { source: 'estimated' } });
  expect(lastOf(absent, absent).verdict).toBe('unknown');
});
