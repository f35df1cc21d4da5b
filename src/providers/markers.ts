import type { Api } from '../apis/api';
import { chatCompletionsApi } from '../apis/chat-completions';
import { converseApi } from '../apis/converse';
import { geminiApi } from '../apis/gemini';
import { messagesApi } from '../apis/messages';
import { responsesApi } from '../apis/responses';
import type { Marker } from './cache-rules';

const ON_INPUT = { tools: false, replies: false, toolCalls: false, textField: false };
const ON_ANY_BLOCK = { tools: true, replies: true, toolCalls: true, textField: false };

export const CACHE_CONTROL: Marker = { field: 'cache_control', value: { type: 'ephemeral' }, standsOn: ON_ANY_BLOCK };
const CACHE_POINT: Marker = { field: 'cachePoint', value: { type: 'default' }, standsOn: ON_ANY_BLOCK };
export const OPENAI_MARKER: Marker = {
  field: 'prompt_cache_breakpoint',
  value: { mode: 'explicit' },
  standsOn: ON_INPUT,
};

/** Claude's marker. In OpenAI's APIs it is a gateway that passes it on, and from fewer places. */
export function claudeMarkerIn(api: Api | undefined): Marker | undefined {
  if (api === geminiApi) return undefined;
  if (api === converseApi) return CACHE_POINT;
  if (api === responsesApi) return { ...CACHE_CONTROL, standsOn: ON_INPUT };
  if (api === chatCompletionsApi) return { ...CACHE_CONTROL, standsOn: { ...ON_ANY_BLOCK, toolCalls: false } };
  return CACHE_CONTROL;
}

/** For the hosts that spell it as Claude does, but take none among the tools or their calls. */
export function textMarkerIn(api: Api | undefined): Marker | undefined {
  const marker = claudeMarkerIn(api);
  return marker && { ...marker, standsOn: { ...marker.standsOn, tools: false, toolCalls: false } };
}

/** Another maker's API has only its own marker, which the host translates. */
export function openAiMarkerIn(api: Api | undefined): Marker | undefined {
  if (api !== messagesApi && api !== converseApi && api !== geminiApi) return OPENAI_MARKER;
  const marker = claudeMarkerIn(api);
  return marker && { ...marker, standsOn: ON_INPUT };
}
