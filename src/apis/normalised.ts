import { asArray, asString, isObject, type Json, type JsonObject } from '../util/json';
import type { Api } from './api';
import { chatCompletionsApi } from './chat-completions';
import { messagesApi } from './messages';
import { responsesApi } from './responses';
import { blocksIn, isInstruction } from './sections';

/**
 * A prompt as a tracing library retells it, whichever API it went to. No request has this shape, so it is not
 * among `APIS`. `normalisedBody` spells it in Anthropic's blocks, which all later stages know.
 */
export const normalisedApi: Api = {
  ...messagesApi,
  name: 'Normalised messages',
  storedName: 'normalised',
  settings: { ...responsesApi.settings, ...chatCompletionsApi.settings, ...messagesApi.settings },
  cacheOptionsOf: () => ({ hidesBreakpoints: true }),
  history: undefined,
  response: responsesApi.response,
};

/** The Vercel AI SDK's options hold its breakpoints, which move on from request to request. */
const NOT_IN_PROMPT = { providerOptions: null, providerMetadata: null };

/** A part as the conventions, the Vercel AI SDK or Google's kit spell it. */
function blockOf(part: Json): Json {
  if (!isObject(part)) return part;
  const { type = 'text' in part ? 'text' : undefined, content = '' } = part;
  const [id, name] = [part.id ?? part.toolCallId ?? null, part.name ?? part.toolName ?? null];
  if (type === 'text' || type === 'input_text' || type === 'output_text')
    return { type: 'text', text: part.text ?? content };
  if (type === 'reasoning') return { type: 'thinking', thinking: part.text ?? content };
  if (type === 'tool_call' || type === 'tool-call')
    return { type: 'tool_use', id, name, input: part.arguments ?? part.input ?? part.args ?? null };
  if (type === 'blob') return { type: 'image', source: { type: 'base64', data: content } };
  if (type === 'tool_call_response' || type === 'tool-result')
    return { type: 'tool_result', tool_use_id: id, content: part.response ?? part.result ?? part.output ?? null };
  return part.providerOptions || part.providerMetadata ? { ...part, ...NOT_IN_PROMPT } : part;
}

/** Many libraries keep the fields of Chat Completions, which has tool calls beside the content. */
function blocksOf({ parts, content, tool_calls: calls, tool_call_id: id }: JsonObject): Json[] {
  const said = parts ?? content;
  const blocks = Array.isArray(said) ? said.map(blockOf) : said ? [{ type: 'text', text: said }] : [];
  if (id) return [{ type: 'tool_result', tool_use_id: id, content: blocks }];
  const called = asArray(calls).filter(isObject);
  return [
    ...blocks,
    ...called.map((call) => blockOf({ ...call, ...(isObject(call.function) && call.function), type: 'tool_call' })),
  ];
}

/** The parser gives the same object for a message that it has seen, and later stages are fast only if that holds. */
const respelled = new WeakMap<JsonObject, JsonObject>();

function messageOf(message: Json): Json {
  if (!isObject(message) || !('role' in message || 'parts' in message)) return message;
  const known = respelled.get(message) ?? {
    role: message.role === 'model' ? 'assistant' : (asString(message.role) ?? 'user'),
    content: blocksOf(message),
  };
  respelled.set(message, known);
  return known;
}

/** Instructions that lead the messages are the exact ones of this request, so they win over `system`. */
export function normalisedBody(prompt: { tools: Json; system: Json; messages: Json[] }): JsonObject {
  const messages = prompt.messages.map(messageOf);
  const firstTurn = messages.findIndex((message) => !isInstruction(message));
  const leading = messages
    .splice(0, Math.max(0, firstTurn))
    .flatMap((message) => blocksIn(message, 'content').map(({ raw }) => raw));
  const system = Array.isArray(prompt.system) ? prompt.system.map(blockOf) : prompt.system;
  return { tools: prompt.tools, system: leading.length > 0 ? leading : system, messages };
}
