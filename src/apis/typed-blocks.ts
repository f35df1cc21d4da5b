import { asArray, asString, dig, type Json, type JsonObject } from '../util/json';
import type { Api, BlockKind } from './api';
import { replyKeyFrom } from './reply-key';
import { isMessage, roleField } from './sections';
import { contentWith, type Writing } from './writing';

const KINDS = new Map<Json | undefined, BlockKind>([
  ['tool_use', 'tool-call'],
  ['function', 'tool-call'],
  ['tool_result', 'tool-result'],
  ['thinking', 'thinking'],
  ['redacted_thinking', 'thinking'],
]);

/** What Messages and Chat Completions share: each block has a `type`, and gateways mix the blocks of both. */
export const typedBlocks: Pick<Api, 'roleOf' | 'kindOf' | 'toolNameOf' | 'toolUseOf' | 'spelling' | 'replyKeyOf'> = {
  roleOf: roleField,
  kindOf: (block, role) => (role === 'tool' ? 'tool-result' : KINDS.get(block.type)),
  toolNameOf: (tool) => asString(dig(tool, 'name') ?? dig(tool, 'function', 'name') ?? dig(tool, 'type')),
  toolUseOf: (block, item) => ({
    id: dig(item, 'tool_call_id') ?? dig(block, 'tool_use_id') ?? dig(block, 'id'),
    name: asString(dig(block, 'name') ?? dig(block, 'function', 'name')),
  }),

  spelling: {
    verbatimFields: new Set(['input_schema', 'input', 'parameters', 'input_examples']),
    breakpointFields: new Set(['cache_control', 'prompt_cache_breakpoint']),
    contentFields: new Set(['content']),
    textBlock: (text) => ({ type: 'text', text }),
    respell: (object) => (object.is_error === false ? { ...object, is_error: null } : object),
    isMedia: (holder, key, value) =>
      key === 'data' ? holder.type === 'base64' : (key === 'url' || key === 'file_data') && value.startsWith('data:'),
  },

  replyKeyOf(reply) {
    const message = reply.at(-1);
    const content = dig(message, 'content');
    const blockOf = (type: string): Json | undefined => asArray(content).find((block) => dig(block, 'type') === type);
    return replyKeyFrom(
      dig(blockOf('tool_use'), 'id') ?? dig(message, 'tool_calls', 0, 'id'),
      asString(content) ?? dig(blockOf('text'), 'text'),
    );
  },
};

const textPart = (text: string): JsonObject => ({ type: 'text', text });

export const typedWriting: Writing = {
  contentField: 'content',
  takesStrings: true,
  textPart,
  systemItems: (content) => (typeof content === 'string' ? [textPart(content)] : content),
  resultWith: (part, text) =>
    part.type === 'tool_result' ? { ...part, content: contentWith(part.content, textPart(text)) } : undefined,
  marked: (part, marker) => (KINDS.get(part.type) === 'thinking' ? undefined : [{ ...part, ...marker }]),
};

/** Gateways take a breakpoint on a message too, for its last block. */
export function breakpointOnMessage(item: Json, countBlocks: () => number): ReturnType<Api['outerBreakpointsOf']> {
  const value = isMessage(item) ? item.cache_control : undefined;
  return value && countBlocks() > 0 ? [{ index: countBlocks() - 1, value }] : [];
}
