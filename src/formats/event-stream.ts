import { createParser } from 'eventsource-parser';
import { asString, dig, isObject, type Json, type JsonObject, tryParse } from '../log/json';
import { REPLY_KEY_LENGTH } from './reply-key';

/** Folds a streamed response into the fields of a whole one that matter here. Its text is only the first words. */
export function foldEventStream(stream: string): JsonObject {
  const response: JsonObject = {};
  const usage: JsonObject = {};
  const content: Json[] = [];
  let words = '';

  const onEvent = ({ event: name, data }: { event?: string; data: string }): void => {
    // Nearly all of a stream is deltas, and parsing them would cost more than the rest of the line.
    if (name === 'content_block_delta' && (words.length >= REPLY_KEY_LENGTH || !data.includes('"text_delta"'))) return;
    const event = tryParse(data);
    if (!isObject(event)) return;

    if (event.type === 'message_start' && isObject(event.message)) {
      Object.assign(response, event.message);
      // The output count at the start is not the final one.
      Object.assign(usage, event.message.usage, { output_tokens: null });
    }
    if (event.content_block) content.push(event.content_block);
    words += asString(dig(event, 'delta', 'text')) ?? '';
    for (const [key, value] of Object.entries(isObject(event.usage) ? event.usage : {})) {
      if (value !== null) usage[key] = value;
    }
    for (const key of ['error', 'context_management', 'diagnostics']) {
      response[key] = event[key] ?? dig(event, 'delta', key) ?? response[key];
    }
  };
  createParser({ onEvent }).feed(`${stream}\n\n`);
  return { ...response, usage, content: [{ type: 'text', text: words }, ...content] };
}
