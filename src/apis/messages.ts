import { asString, dig, isObject, type Json } from '../util/json';
import type { Api, LoggedBlock } from './api';
import { withoutBillingBlock } from './billing-header';
import { isFallbackBlock } from './messages-passes';
import { messagesResponse } from './messages-response';
import { asOneBlock, blocksIn, blocksOfTool, hasMessages, isMessage, sectionOf } from './sections';
import type { Segment } from './terms';
import { breakpointOnMessage, typedBlocks, typedWriting } from './typed-blocks';

function messageBlocksOf(item: Json, segment: Segment): LoggedBlock[] {
  if (segment === 'tools') return blocksOfTool(item);
  const blocks = isMessage(item) ? blocksIn(item, 'content') : asOneBlock(item);
  // A reply is sent back with its fallback blocks, but the server leaves them out of the prompt.
  return segment === 'messages'
    ? blocks.filter(({ raw }) => !isFallbackBlock(raw))
    : withoutBillingBlock(blocks, segment);
}

/** Anthropic Messages, also as Bedrock and Vertex serve it. */
export const messagesApi: Api = {
  ...typedBlocks,
  name: 'Anthropic Messages',
  storedName: 'messages',
  address:
    /(?<!\/threads\/[^/]+)\/messages$|\/models?\/(?<model>.+?)(?::(?:streamR|r)awPredict|\/invoke(?:-with-response-stream)?)$/,

  fit(body) {
    if (!hasMessages(body)) return 'no';
    return body.system || body.thread || dig(body, 'tools', 0, 'input_schema') ? 'certain' : 'possible';
  },

  sections: (body) => ({
    tools: [sectionOf(body, 'tools')],
    system: [sectionOf(body, 'system')],
    messages: [sectionOf(body, 'messages')],
  }),
  blocksOf: messageBlocksOf,
  writing: typedWriting,
  outerBreakpointsOf: (item) => breakpointOnMessage(item, () => messageBlocksOf(item, 'messages').length),

  settings: {
    thinking: 'thinking',
    tool_choice: 'toolChoice',
    'output_config.effort': 'effort',
    'output_config.format': 'format',
    speed: 'speed',
  },
  cacheOptionsOf: (body) => ({ lastBreakpoint: body.cache_control }),

  history: {
    linkOf(body) {
      const id = asString(dig(body, 'thread', 'previous_message_id'));
      return id === undefined ? undefined : { id, grows: false, holdsHead: true };
    },
    isKept: (body) => isObject(body.thread),
    responseWith: (reply) => ({ content: dig(reply, 0, 'content') }),
  },
  response: messagesResponse,
};
