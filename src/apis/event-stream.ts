import { createParser } from 'eventsource-parser';
import { asString, dig, isObject, type Json, type JsonObject, tryParse } from '../log/json';
import { REPLY_KEY_LENGTH } from './reply-key';

/** What a stream may tell at any point, on an event or in its `delta`. */
const LATE_FIELDS = ['error', 'context_management', 'diagnostics'];
/** `includes` would stop at each of JSON's many quotes. */
const TEXT_DELTA = /"text_delta"/;
const CALL_START = /"content_block": ?\{"type": ?"tool_use"[^\r\n]*/;

/** Folds a streamed response into the fields of a whole one that matter here. Its text is only the first words. */
export function foldEventStream(stream: string): JsonObject {
  const fold = new StreamFold();
  const parser = createParser({ onEvent: ({ event, data }) => fold.take(event, data) });
  for (const part of tellingParts(stream)) {
    parser.feed(part);
    parser.feed('\n\n');
  }
  return fold.response();
}

/** A tool call's id names the reply, so nothing after it matters until the content has ended. */
function tellingParts(stream: string): string[] {
  const call = CALL_START.exec(stream);
  const lastDelta = stream.lastIndexOf('\nevent: content_block_delta');
  if (!call || lastDelta < call.index) return [stream];
  return [stream.slice(0, call.index + call[0].length), stream.slice(lastDelta)];
}

class StreamFold {
  private readonly late: JsonObject = {};
  private readonly usage: JsonObject = {};
  private readonly content: Json[] = [];
  private words = '';

  take(name: string | undefined, data: string): void {
    // Nearly all of a stream is deltas, and parsing them would cost more than the rest of the line.
    if (name === 'content_block_delta' && (this.words.length >= REPLY_KEY_LENGTH || !TEXT_DELTA.test(data))) return;
    const event = tryParse(data);
    if (!isObject(event)) return;

    if (event.type === 'content_block_delta') this.words += asString(dig(event.delta, 'text')) ?? '';
    else if (isObject(event.content_block)) this.content.push(event.content_block);
    else if (event.type === 'message_start' && isObject(event.message)) {
      this.takeNews(event.message);
      // The output count at the start is not the final one.
      this.usage.output_tokens = null;
    } else {
      if (isObject(event.delta)) this.takeNews(event.delta);
      this.takeNews(event);
      if (event.choices) this.takeChatDelta(dig(event.choices, 0, 'delta'));
    }
  }

  response(): JsonObject {
    return { ...this.late, usage: this.usage, content: [{ type: 'text', text: this.words }, ...this.content] };
  }

  private takeChatDelta(delta: Json | undefined): void {
    if (this.words.length < REPLY_KEY_LENGTH) this.words += asString(dig(delta, 'content')) ?? '';
    const id = dig(delta, 'tool_calls', 0, 'id');
    if (id) this.content.push({ type: 'tool_use', id });
  }

  private takeNews(news: JsonObject): void {
    for (const field of LATE_FIELDS) if (news[field]) this.late[field] = news[field];
    const { usage } = news;
    if (isObject(usage)) for (const key in usage) this.usage[key] = usage[key] ?? this.usage[key];
  }
}
