import { hash } from 'node:crypto';
import { asArray, asString, dig, type Json } from '../log/json';

/** Shorter replies, such as "Done.", occur in unrelated conversations. */
export const REPLY_KEY_LENGTH = 96;

/** What an assistant message has in common with the response it came from: a tool call's id, or its first words. */
export function replyKeyOf(message: Json | undefined): string | undefined {
  const content = dig(message, 'content');
  const field = (type: string, name: string): Json | undefined =>
    dig(
      asArray(content).find((block) => dig(block, 'type') === type),
      name,
    );
  const callId = asString(field('tool_use', 'id') ?? dig(message, 'tool_calls', 0, 'id'));
  if (callId) return callId;
  const words = asString(content) ?? asString(field('text', 'text')) ?? '';
  return words.length < REPLY_KEY_LENGTH ? undefined : hash('md5', words.slice(0, REPLY_KEY_LENGTH));
}
