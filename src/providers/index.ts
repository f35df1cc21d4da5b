import { HOUR, MINUTE } from '../util/durations';
import {
  AT_BREAKPOINTS,
  AUTOMATIC,
  cacheKeyFieldIn,
  type CacheRequest,
  type CacheRules,
  type Provider,
} from './cache-rules';
import { claude } from './claude';
import { gemini } from './gemini';
import { textMarkerIn } from './markers';
import { openAi } from './openai';

/** A model on the user's own machine: a file of weights or its path, or a name with a tag as Ollama writes it. */
const LOCAL_MODEL = /gguf|[-_.]i?q\d_|^~?[/\\]|^[\w.-]+:(?:\d+(?:\.\d+)?b|latest)/i;
/** The ports of Ollama and LM Studio. Any other port of this machine may be a gateway to a provider. */
const LOCAL_HOST = /:(?:11434|1234)$/;

const local: Provider = {
  hosts: LOCAL_HOST,
  models: LOCAL_MODEL,
  // vLLM reads in blocks of 16 tokens, and llama.cpp to the token.
  rulesFor: () => ({ ...AUTOMATIC, minimumTokens: 16, step: 16, lifetime: Infinity }),
};

const deepSeek: Provider = {
  hosts: /(?:^|\.)deepseek\.com$/,
  models: /deepseek/,
  rulesFor: () => ({ ...AUTOMATIC, isPredictable: true, minimumTokens: 128, slack: 256, lifetime: 2 * HOUR }),
};

const qwen: Provider = {
  models: /qwen|qwq/,
  // Only Alibaba's own models take breakpoints. Other hosts of the open models ignore them.
  rulesFor: ({ model, api, hasBreakpoints }) =>
    hasBreakpoints && /max|plus|flash|turbo/.test(model) ? { ...AT_BREAKPOINTS, marker: textMarkerIn(api) } : AUTOMATIC,
};

const kimi: Provider = {
  hosts: /(?:^|\.)(?:moonshot\.(?:ai|cn)|kimi\.(?:com|ai))$/,
  models: /kimi|moonshot/,
  rulesFor: ({ lifetime = 5 * MINUTE }) => ({
    ...AUTOMATIC,
    minimumTokens: 256,
    step: 256,
    lifetime,
    promisesLifetime: true,
  }),
};

const glm: Provider = {
  hosts: /(?:^|\.)(?:z\.ai|bigmodel\.cn)$/,
  models: /glm/,
  rulesFor: () => ({ ...AUTOMATIC, minimumTokens: 512 }),
};
const miniMax: Provider = {
  hosts: /(?:^|\.)minimaxi?\.(?:io|com)$/,
  models: /minimax/,
  rulesFor: () => ({ ...AUTOMATIC, minimumTokens: 512 }),
};
const xAi: Provider = {
  hosts: /(?:^|\.)x\.ai$/,
  models: /grok/,
  rulesFor: ({ api }) => ({ ...AUTOMATIC, minimumTokens: 64, cacheKeyField: cacheKeyFieldIn(api) }),
};
const mistral: Provider = { hosts: /(?:^|\.)mistral\.ai$/, models: /[a-z]stral|mixtral/, rulesFor: () => AUTOMATIC };
const nova: Provider = {
  models: /amazon[./]nova/,
  rulesFor: ({ api }) => ({
    ...AT_BREAKPOINTS,
    marker: textMarkerIn(api),
    minimumTokens: 1000,
    maximumTokens: 20_000,
    keyedSettings: ['toolChoice'],
  }),
};

/**
 * For a provider that is not listed. No read is predicted, and the slack is OpenAI's, the widest apart from Gemini's.
 */
const UNKNOWN: CacheRules = { ...AUTOMATIC, slack: 2176 };

const PROVIDERS: readonly Provider[] = [
  local,
  nova,
  claude,
  openAi,
  gemini,
  deepSeek,
  qwen,
  kimi,
  glm,
  miniMax,
  xAi,
  mistral,
];

/** Picks the rules by the host, else by the model. The API says nothing: DeepSeek, for one, serves Anthropic's. */
export function cacheRulesFor(host: string | undefined, request: CacheRequest): CacheRules {
  const provider =
    PROVIDERS.find(({ hosts }) => hosts?.test(host ?? '')) ??
    PROVIDERS.find(({ models }) => models.test(request.model));
  // A body for Bedrock or Vertex names no model, and its breakpoints are all there is to go by.
  const rules = (provider ?? (request.model === '' && request.hasBreakpoints ? claude : undefined))?.rulesFor(
    request,
    host,
  );
  return rules && request.hidesBreakpoints ? withHiddenBreakpoints(rules) : (rules ?? UNKNOWN);
}

/** An entry is taken to end near the prompt's end. Only logged usage can tell what was read. */
function withHiddenBreakpoints(rules: CacheRules): CacheRules {
  const slack = Math.max(rules.slack, AUTOMATIC.slack);
  return { ...rules, storesUnasked: true, isPredictable: false, slack };
}

/** OpenRouter's name for whichever model of a family is the newest, such as `~anthropic/claude-sonnet-latest`. */
export function isMovingAlias(model: string): boolean {
  return /(?:^|\/)~[\w.-]+\//.test(model);
}

/**
 * The model in the response picks the rules after a fallback, and behind an alias. A name that no provider matches may
 * be an alias, as on Azure.
 */
export function cacheRulesBehindAlias(
  host: string | undefined,
  request: CacheRequest,
  responseModel: string | undefined,
  isFallback = false,
): CacheRules {
  const rules = cacheRulesFor(host, request);
  const isAlias = isMovingAlias(request.model) || !PROVIDERS.some(({ models }) => models.test(request.model));
  if (!responseModel || !(isAlias || isFallback)) return rules;
  // The rules on settings stay those of the alias, so that two requests compare alike when a router changes its model.
  const { keyedSettings, suspectSettings, defaultSettings } = rules;
  const ofResponse = cacheRulesFor(host, { ...request, model: responseModel });
  return { ...ofResponse, keyedSettings, suspectSettings, defaultSettings };
}

export function isLocal(host: string | undefined, model: string): boolean {
  return LOCAL_HOST.test(host ?? '') || LOCAL_MODEL.test(model);
}

export const isOnThisMachine = (host = ''): boolean => /^(localhost|127\.|\[::1\]|192\.168\.|10\.)/.test(host);
