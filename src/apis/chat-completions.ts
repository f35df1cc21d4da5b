import { DAY } from '../log/durations';
import { asArray, dig, type Json, type JsonObject } from '../log/json';
import type { Api, LoggedBlock, Segment } from './api';
import { withoutBillingBlock } from './billing-header';
import {
  asOneBlock,
  blocksIn,
  blocksOfTool,
  endsOf,
  hasMessages,
  isInstruction,
  isMessage,
  sectionOf,
  splitInstructions,
} from './sections';
import { breakpointOnMessage, typedBlocks } from './typed-blocks';

const hasBreakpoint = (message: JsonObject): boolean =>
  asArray(message.content).some((block) => dig(block, 'cache_control'));

function fieldBlocks(message: JsonObject, ...fields: string[]): LoggedBlock[] {
  return fields.flatMap((field) => (message[field] ? [{ at: `.${field}`, raw: message[field] }] : []));
}

function chatBlocksOf(item: Json, segment: Segment): LoggedBlock[] {
  if (segment === 'tools') return blocksOfTool(item);
  if (!isMessage(item)) return asOneBlock(item);
  const blocks = [
    ...fieldBlocks(item, 'name', 'tool_call_id', 'reasoning_content'),
    ...blocksIn(item, 'content'),
    ...fieldBlocks(item, 'refusal', 'function_call'),
    ...asArray(item.tool_calls).map((raw, index) => ({ at: `.tool_calls[${index}]`, raw })),
  ];
  return withoutBillingBlock(blocks, segment);
}

/** OpenAI Chat Completions, and the many hosts that copy it. */
export const chatCompletionsApi: Api = {
  ...typedBlocks,
  name: 'Chat Completions',
  address: /(?:\/deployments\/(?<model>[^/]+))?\/chat\/completions$/,

  fit(body, model) {
    if (!hasMessages(body)) return 'no';
    const ends = endsOf(body);
    if (dig(body, 'tools', 0, 'function') || isInstruction(ends[0])) return 'certain';
    if (ends.some((message) => message.role === 'tool' || message.tool_calls)) return 'certain';
    // Only plain turns are left, which Messages spells alike. The model tells which of the two is likelier.
    const isMessages = !model || /claude|anthropic/i.test(model) || body.cache_control || ends.some(hasBreakpoint);
    return isMessages ? 'possible' : 'certain';
  },

  sections(body) {
    const [system, messages] = splitInstructions(sectionOf(body, 'messages'));
    return { tools: [sectionOf(body, 'functions', 'tools')], system: [system], messages: [messages] };
  },
  blocksOf: chatBlocksOf,
  outerBreakpointsOf: (item) => breakpointOnMessage(item, () => chatBlocksOf(item, 'system').length),

  settings: {
    response_format: 'format',
    reasoning_effort: 'effort',
    reasoning: 'effort',
    thinking: 'thinking',
    tool_choice: 'toolChoice',
    prompt_cache_key: 'cacheKey',
  },
  cacheOptionsOf: (body) => ({
    lastBreakpoint: body.cache_control,
    lifetime: body.prompt_cache_retention === '24h' ? DAY : undefined,
  }),
};
