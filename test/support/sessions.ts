import { linesOf } from './chat';
import { readingAt, saved } from './logs';

export const readingOf = (records) => readingAt(saved(linesOf(records)));

export const at = (second) => new Date(Date.UTC(2026, 5, 1, 8, 0, second)).toISOString();

/** Rows as each agent writes them. */
export const codex = {
  id: (order) => `019e8000-000${order}-7000-8000-000000000000`,
  row: (second, type, payload) => ({ timestamp: at(second), type, payload }),
  event: (second, payload) => codex.row(second, 'event_msg', payload),
  header: (fields = {}) => codex.row(0, 'session_meta', { id: codex.id(0), cwd: '/ferry', ...fields }),
  turn: (order, second, message, context = {}) => [
    codex.event(second, { type: 'task_started', turn_id: codex.id(order) }),
    codex.row(second, 'turn_context', { model: 'gpt-5.4', effort: 'medium', ...context }),
    codex.event(second, { type: 'user_message', message }),
  ],
  reply(second, input_tokens, cached_input_tokens) {
    const last_token_usage = { input_tokens, cached_input_tokens, output_tokens: 50, reasoning_output_tokens: 0 };
    const info = { last_token_usage, total_token_usage: { total_tokens: second * 100_000 } };
    return [
      codex.row(second, 'response_item', { type: 'function_call', name: 'read_sailing' }),
      codex.event(second, { type: 'token_count', info }),
    ];
  },
};

export const pi = {
  header: (fields = {}) => ({ type: 'session', version: 3, id: 'ferry', timestamp: at(0), cwd: '/ferry', ...fields }),
  message: (id, parentId, second, message) => ({
    type: 'message',
    id,
    parentId,
    timestamp: at(second),
    message: { ...message, timestamp: Date.parse(at(second)) },
  }),
  user: (id, parent, second, text) =>
    pi.message(id, parent, second, { role: 'user', content: [{ type: 'text', text }] }),
  reply: (id, parent, second, cacheRead, cacheWrite, stopReason = 'stop') =>
    pi.message(id, parent, second, {
      role: 'assistant',
      api: 'anthropic-messages',
      model: 'claude-sonnet-4-6',
      usage: { input: 0, output: 50, cacheRead, cacheWrite },
      stopReason,
    }),
};

export const gemini = {
  header: () => ({ sessionId: 'ferry', projectHash: '0f', startTime: at(0), kind: 'main' }),
  user: (id, second, text) => ({ id, timestamp: at(second), type: 'user', content: [{ text }] }),
  reply: (id, second, input, cached) => ({
    id,
    timestamp: at(second),
    type: 'gemini',
    content: '',
    model: 'gemini-2.5-pro',
    tokens: { input, cached, output: 50, thoughts: 7, tool: 0 },
  }),
};
