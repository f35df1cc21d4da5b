import { asArray, asString, dig, isObject, type Json, type JsonObject } from '../util/json';
import { pushAll, remembered } from '../util/maps';
import type { Api, HistoryLink, Section } from './api';
import { countAt, type LoggedCount, type LoggedCounts, numberAt } from './counts';
import { reportsFailure } from './errors';
import { forEachEvent, overwrite } from './event-stream';
import { replyKeyFrom } from './reply-key';
import { asOneBlock, blocksIn, roleField, sectionOf } from './sections';

const camelCase = (key: string): string =>
  key.replace(/(?<=[a-z])_([a-z])/g, (_, letter: string) => letter.toUpperCase());
/** Only for keys that are written in the code, which are few. */
const snakeCases = new Map<string, string>();
const snakeCase = (key: string): string =>
  remembered(snakeCases, key, () => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`));

/** The API takes every field in both spellings. */
const spellingsOf = (path: string): [string, string] => [path, snakeCase(path)];
const fieldOf = (holder: Json | undefined, key: string): Json | undefined =>
  dig(holder, key) ?? dig(holder, snakeCase(key));
/** Google's SDKs take most fields inside `config`. */
const placesOf = (path: string): [string, ...string[]] => [...spellingsOf(path), ...spellingsOf(`config.${path}`)];

/** An empty section names the place where this body would have it. */
function headSectionOf(body: JsonObject, field: string): Section {
  const section = sectionOf(body, ...placesOf(field));
  return section.items.length === 0 && isObject(body.config) ? { ...section, field: `config.${field}` } : section;
}

const partsOf = (content: Json | undefined): Json[] => asArray(dig(content, 'parts'));

function cacheLinkOf(body: JsonObject): HistoryLink | undefined {
  const name = asString(fieldOf(body, 'cachedContent') ?? fieldOf(body.config, 'cachedContent'));
  return name ? { id: cacheIdOf(name), grows: false, holdsHead: true } : undefined;
}

/** Vertex names the project by its id in one place, and by its number in another. */
const cacheIdOf = (name: string): string => name.slice(name.lastIndexOf('/') + 1);

/** Code Assist wraps each response in another object. */
const unwrapped = (response: JsonObject): JsonObject => (isObject(response.response) ? response.response : response);

/** Gemini's generateContent, on Google AI, Vertex and Code Assist. */
export const geminiApi: Api = {
  name: 'Gemini',
  storedName: 'gemini',
  address: /(?:\/models\/(?<model>[^/]+))?:(?:streamG|g)enerateContent$/,

  fit: (body) => (Array.isArray(body.contents) || (body.contents && 'model' in body) ? 'certain' : 'no'),

  sections: (body) => ({
    tools: [headSectionOf(body, 'tools')],
    system: [headSectionOf(body, 'systemInstruction')],
    messages: [sectionOf(body, 'contents')],
  }),
  roleOf: (item, segment) => (segment !== 'messages' ? undefined : roleField(item) === 'model' ? 'assistant' : 'user'),
  blocksOf(item, segment) {
    const lists = segment === 'tools' ? spellingsOf('functionDeclarations') : ['parts'];
    const list = lists.find((field) => dig(item, field));
    return list ? blocksIn(item, list) : asOneBlock(item);
  },
  outerBreakpointsOf: () => [],
  kindOf: (part) =>
    part.functionCall ? 'tool-call' : part.functionResponse ? 'tool-result' : part.thought ? 'thinking' : undefined,
  toolNameOf: (tool) =>
    asString(dig(tool, 'name')) ?? (isObject(tool) ? Object.keys(tool).find((key) => tool[key]) : undefined),
  toolUseOf: (part) => ({
    id: undefined,
    name: asString(dig(fieldOf(part, 'functionCall') ?? fieldOf(part, 'functionResponse'), 'name')),
  }),

  spelling: {
    verbatimFields: new Set(['parameters', 'parametersJsonSchema', 'args', 'response']),
    breakpointFields: new Set(),
    contentFields: new Set(),
    textBlock: (text) => ({ text }),
    respell(object) {
      const part: JsonObject = Object.fromEntries(
        Object.entries(object).map(([key, value]) => [camelCase(key), value]),
      );
      return { ...part, thought: part.thought || null, thoughtSignature: null };
    },
    isMedia: (holder, key) => key === 'data' && fieldOf(holder, 'mimeType') !== undefined,
  },
  suspectField: 'thoughtSignature',

  writing: {
    contentField: 'parts',
    takesStrings: false,
    textPart: (text) => ({ text }),
    systemItems: (parts) => [{ parts }],
    hasOneSystemItem: true,
    resultWith(part, text) {
      const field = spellingsOf('functionResponse').find((key) => isObject(part[key]));
      return field ? { ...part, [field]: { ...(part[field] as JsonObject), response: { output: text } } } : undefined;
    },
    marked: () => undefined,
  },

  settings: Object.fromEntries([
    ...placesOf('toolConfig').map((path) => [path, 'toolChoice'] as const),
    ...[...spellingsOf('generationConfig.thinkingConfig'), ...spellingsOf('config.thinkingConfig')].map(
      (path) => [path, 'thinking'] as const,
    ),
  ]),
  cacheOptionsOf: (body) => ({ namesCache: cacheLinkOf(body) !== undefined }),

  replyKeyOf(reply) {
    const parts = partsOf(reply.at(-1));
    const call = parts.map((part) => fieldOf(part, 'functionCall')).find(Boolean);
    const words = parts.map((part) => (dig(part, 'thought') ? '' : (asString(dig(part, 'text')) ?? '')));
    return replyKeyFrom(dig(call, 'id'), words.join(''));
  },
  history: { linkOf: cacheLinkOf, isKept: () => false, storeAddress: /\/cachedContents$/ },

  response: {
    owns: (response) =>
      'candidates' in unwrapped(response) || fieldOf(unwrapped(response), 'usageMetadata') !== undefined,
    streamSign: /"(?:candidates|usageMetadata)"/,
    foldStream: foldGeminiStream,
    replyOf: (response) =>
      asArray(unwrapped(response).candidates)
        .slice(0, 1)
        .map((candidate) => dig(candidate, 'content') ?? null),
    factsOf(wrapped) {
      const response = unwrapped(wrapped);
      const [loggedUsage, cacheName] = [fieldOf(response, 'usageMetadata'), asString(response.name)];
      return {
        loggedUsage,
        responseId: asString(fieldOf(response, 'responseId')) ?? (cacheName && cacheIdOf(cacheName)),
        responseModel: asString(fieldOf(response, 'modelVersion')),
        tier: fieldOf(loggedUsage, 'serviceTier') ?? fieldOf(loggedUsage, 'trafficType'),
      };
    },
    countsOf: geminiCountsOf,
  },
};

/** Early chunks often lack the read and give another size of the prompt, so only the last usage counts. */
function foldGeminiStream(stream: string): JsonObject {
  const response: JsonObject = {};
  const parts: Json[] = [];
  let failed = false;
  forEachEvent(stream, (event) => {
    const chunk = unwrapped(event);
    overwrite(response, chunk);
    failed ||= reportsFailure(chunk.error);
    pushAll(parts, partsOf(dig(chunk, 'candidates', 0, 'content')));
  });
  return { ...response, error: failed, candidates: [{ content: { role: 'model', parts } }] };
}

/** Gemini leaves every count of 0 out, and Python's SDK writes null for it. */
function geminiCountsOf(usage: JsonObject): LoggedCounts | undefined {
  const countOf = (key: string): LoggedCount => (fieldOf(usage, key) ? countAt(usage, ...spellingsOf(key)) : 0);
  const numberOf = (key: string): number => numberAt(usage, ...spellingsOf(key)) ?? 0;
  const prompt = numberOf('promptTokenCount');
  if (prompt === 0) return undefined;
  const [read, fromTools] = [countOf('cachedContentTokenCount'), numberOf('toolUsePromptTokenCount')];
  const own = typeof read === 'number' && { input: prompt - read, cacheWrite: 0, cacheRead: read };
  return {
    prompt: prompt + fromTools,
    read,
    write: 0,
    output: numberOf('candidatesTokenCount') + numberOf('thoughtsTokenCount'),
    // What the server's own tools found is billed as input, but is no part of the prompt.
    passes: fromTools > 0 && own ? { first: own, last: own } : undefined,
  };
}
