import { asArray, asString, dig, isObject, type Json, type JsonObject } from '../util/json';
import type { Api, LoggedBlock } from './api';
import { countAt, numberAt } from './counts';
import { reportsFailure } from './errors';
import { forEachEvent, overwrite } from './event-stream';
import { replyKeyFrom } from './reply-key';
import { asOneBlock, blocksIn, hasMessages, isMessage, roleField, sectionOf } from './sections';
import { contentWith } from './writing';

/** As an element of a list, a cache point is no block: it marks the one before it. */
const isCachePoint = (item: Json): item is JsonObject =>
  isObject(item) && 'cachePoint' in item && Object.keys(item).length === 1;

const isUntypedBlock = (block: Json): boolean => isObject(block) && block.type === undefined;

const elementsOf = (item: Json): LoggedBlock[] => (isMessage(item) ? blocksIn(item, 'content') : asOneBlock(item));

/** Amazon Bedrock's Converse. Nova's InvokeModel has the same shape. */
export const converseApi: Api = {
  name: 'Converse',
  storedName: 'converse',
  address: /\/model\/(?<model>.+?)\/(?:converse(?:-stream)?|invoke(?:-with-response-stream)?)$/,

  fit(body) {
    if (!hasMessages(body) || 'anthropic_version' in body) return 'no';
    const hasOwnField = ['inferenceConfig', 'toolConfig', 'additionalModelRequestFields'].some(
      (field) => field in body,
    );
    return hasOwnField || asArray(dig(body, 'messages', 0, 'content')).some(isUntypedBlock) ? 'certain' : 'no';
  },

  sections: (body) => ({
    tools: [sectionOf(body, 'toolConfig.tools')],
    system: [sectionOf(body, 'system')],
    messages: [sectionOf(body, 'messages')],
  }),
  roleOf: roleField,
  blocksOf: (item) => elementsOf(item).filter(({ raw }) => !isCachePoint(raw)),
  outerBreakpointsOf(item) {
    let blocks = 0;
    return elementsOf(item).flatMap(({ raw }) => {
      if (isCachePoint(raw)) return [{ index: blocks - 1, value: raw.cachePoint ?? null }];
      blocks++;
      return [];
    });
  },
  kindOf: (block) =>
    block.toolUse ? 'tool-call' : block.toolResult ? 'tool-result' : block.reasoningContent ? 'thinking' : undefined,
  toolNameOf: (tool) => asString(dig(tool, 'toolSpec', 'name') ?? dig(tool, 'systemTool', 'name')),
  toolUseOf: (block) => ({
    id: dig(block, 'toolUse', 'toolUseId') ?? dig(block, 'toolResult', 'toolUseId'),
    name: asString(dig(block, 'toolUse', 'name')),
  }),

  spelling: {
    verbatimFields: new Set(['inputSchema', 'input', 'json']),
    breakpointFields: new Set(['cachePoint']),
    contentFields: new Set(),
    textBlock: (text) => ({ text }),
    respell: (object) => (object.toolUseId && object.status === 'success' ? { ...object, status: null } : object),
    isMedia: (_holder, key) => key === 'bytes',
  },

  writing: {
    contentField: 'content',
    takesStrings: false,
    textPart: (text) => ({ text }),
    systemItems: (content) => asArray(content),
    resultWith: ({ toolResult: result }, text) =>
      isObject(result)
        ? { toolResult: { ...result, content: contentWith(asArray(result.content), { text }) } }
        : undefined,
    marked: (part, marker) => (part.reasoningContent ? undefined : [part, marker]),
  },

  settings: {
    'toolConfig.toolChoice': 'toolChoice',
    'additionalModelRequestFields.thinking': 'thinking',
    'additionalModelRequestFields.reasoningConfig': 'thinking',
    'additionalModelRequestFields.output_config.effort': 'effort',
    'outputConfig.textFormat': 'format',
  },
  cacheOptionsOf: () => ({}),

  replyKeyOf(reply) {
    const blocks = asArray(dig(reply.at(-1), 'content'));
    const first = (...path: string[]): Json | undefined => blocks.map((block) => dig(block, ...path)).find(Boolean);
    return replyKeyFrom(first('toolUse', 'toolUseId'), first('text'));
  },

  response: {
    owns: (response) => isObject(dig(response, 'output', 'message')),
    streamSign: /"(?:messageStart|contentBlockDelta)"/,
    foldStream: foldConverseStream,
    replyOf: (response) => [dig(response, 'output', 'message') ?? null],
    factsOf: (response) => ({ loggedUsage: response.usage, tier: dig(response, 'serviceTier', 'type') }),
    inputLeavesOutCache: true,
    countsOf(usage, isOwnCall) {
      const read = countAt(usage, 'cacheReadInputTokens', 'cacheReadInputTokenCount');
      const write = countAt(usage, 'cacheWriteInputTokens', 'cacheWriteInputTokenCount');
      if (!('inputTokens' in usage) || (!isOwnCall && (read ?? write) === undefined)) return undefined;
      const oneHour = asArray(usage.cacheDetails).find((detail) => dig(detail, 'ttl') === '1h');
      // Without a cache point, Bedrock leaves the cache counts out.
      return {
        input: numberAt(usage, 'inputTokens'),
        read: read ?? 0,
        write: write ?? 0,
        cacheWrite1h: usage.cacheDetails ? (numberAt(oneHour, 'inputTokens') ?? 0) : undefined,
        output: numberAt(usage, 'outputTokens'),
      };
    },
  },
};

function foldConverseStream(stream: string): JsonObject {
  const response: JsonObject = {};
  const calls: Json[] = [];
  let text = '';
  forEachEvent(stream, (event) => {
    overwrite(response, event.metadata);
    if (reportsFailure(event.error)) response.error = true;
    text += asString(dig(event, 'contentBlockDelta', 'delta', 'text')) ?? '';
    const start = dig(event, 'contentBlockStart', 'start');
    if (start) calls.push(start);
  });
  return { ...response, output: { message: { role: 'assistant', content: [{ text }, ...calls] } } };
}
