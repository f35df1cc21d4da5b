import { apiOfBody } from '../../apis';
import type { Api } from '../../apis/api';
import { foreignMessagesIn } from '../../apis/calls';
import { normalisedApi, normalisedBody } from '../../apis/normalised';
import { asArray, asString, dig, isObject, type Json, type JsonObject } from '../../util/json';
import { parsed, promptPartIn } from '../normalised-call';
import type { TraceSpan } from './span';

interface Parts {
  tools?: Json;
  system?: Json;
  messages: Json | undefined;
}

/** What OpenInference writes in place of text that it was told to hide. */
const HIDDEN = '__REDACTED__';

/** The prompt in a span: the call's own arguments where it has them, and else its library's retelling. */
export function promptIn(span: TraceSpan): { body: JsonObject; api: Api } | undefined {
  const own = ownArgumentsIn(span.attributes);
  if (own) return own;
  for (const dialect of DIALECTS) {
    const { tools = null, system = null, messages } = dialect(span);
    if (Array.isArray(messages) && messages.length > 0)
      return { body: normalisedBody({ tools, system, messages }), api: normalisedApi };
  }
  return undefined;
}

/** A framework's span has a value too, which names no model, or holds the framework's own objects. */
function ownArgumentsIn(attributes: JsonObject): ReturnType<typeof promptIn> {
  const body = parsed(attributes['input.value']);
  if (!isObject(body) || typeof body.model !== 'string' || foreignMessagesIn(body)) return undefined;
  const api = (isObject(dig(body.messages, 0)) || 'input' in body) && apiOfBody(body, body.model);
  return api ? { body, api } : undefined;
}

const DIALECTS: ((span: TraceSpan) => Parts)[] = [
  // The Vercel AI SDK
  ({ attributes }) => ({
    tools: eachParsed(attributes['ai.prompt.tools']),
    messages: promptPartIn(attributes['ai.prompt.messages']),
  }),
  // OpenTelemetry's own conventions
  ({ attributes }) => ({
    tools: eachParsed(attributes['gen_ai.tool.definitions']),
    system: promptPartIn(attributes['gen_ai.system_instructions']),
    messages: promptPartIn(attributes['gen_ai.input.messages']),
  }),
  // OpenInference
  (span) => ({
    tools: eachParsed(listIn(span, 'llm.tools')?.map((tool) => dig(tool, 'tool', 'json_schema') ?? tool)),
    messages: whole(listIn(span, 'llm.input_messages')?.map(openInferenceMessage)),
  }),
  // OpenLLMetry, before it took up the conventions
  (span) => ({
    tools: listIn(span, 'llm.request.functions'),
    messages: whole(listIn(span, 'gen_ai.prompt')?.map(openLlmetryMessage)),
  }),
  // Google's Agent Development Kit
  ({ attributes }) => {
    const request = parsed(attributes['gcp.vertex.agent.llm_request']);
    const [tools, system] = ['tools', 'system_instruction'].map((field) => dig(request, 'config', field));
    return { tools, system, messages: dig(request, 'contents') };
  },
];

function eachParsed(logged: Json | undefined): Json | undefined {
  const list = typeof logged === 'string' && logged.startsWith('["') ? parsed(logged) : promptPartIn(logged);
  return Array.isArray(list) ? list.map((item) => parsed(item) ?? item) : list;
}

/** Messages that have lost a part would differ where the prompts did not. */
function whole(messages: JsonObject[] | undefined): Json[] | undefined {
  return messages?.every(({ role, content }) => role && content !== HIDDEN) ? messages : undefined;
}

/** A list that is spread over attributes, as in `NAME.0.role`. Undefined if there is none, or if it has lost items. */
function listIn({ attributes, lacksAttributes }: TraceSpan, name: string): Json[] | undefined {
  const tree = bareObject();
  for (const key in attributes) {
    if (!key.startsWith(`${name}.`)) continue;
    const steps = key.slice(name.length + 1).split('.', MAX_STEPS);
    const last = steps.pop() as string;
    const holder = steps.reduce((at, step) => (isObject(at[step]) ? at[step] : (at[step] = bareObject())), tree);
    holder[last] = attributes[key];
  }
  const items = itemsIn(tree);
  return items.length > 0 && !lacksAttributes && items.every((_, index) => index in tree) ? items : undefined;
}

const MAX_STEPS = 16;
/** On such an object, `__proto__` is a key like any other. */
const bareObject = (): JsonObject => Object.create(null) as JsonObject;

/** Keys that are numbers are always listed in rising order. */
const itemsIn = (numbered: Json | undefined): Json[] =>
  isObject(numbered) ? Object.entries(numbered).flatMap(([key, item = null]) => (/^\d+$/.test(key) ? [item] : [])) : [];

function openInferenceMessage(item: Json): JsonObject {
  const at = (field: string): Json | undefined => dig(item, 'message', field);
  const contents = itemsIn(at('contents')).map((part) => dig(part, 'message_content') ?? part);
  return {
    role: at('role'),
    content: contents.length > 0 ? contents : blocksOrText(at('content')),
    tool_calls: itemsIn(at('tool_calls')).map((call) => dig(call, 'tool_call') ?? call),
    tool_call_id: at('tool_call_id'),
  };
}

function openLlmetryMessage(item: Json): JsonObject {
  const fields = isObject(item) ? item : {};
  return { ...fields, content: blocksOrText(fields.content), tool_calls: itemsIn(fields.tool_calls) };
}

/** A list of blocks is logged as its JSON, in which a breakpoint that has moved on would pass for changed text. */
function blocksOrText(content: Json | undefined): Json | undefined {
  const blocks = asArray(parsed(content));
  return blocks.length > 0 && blocks.every((block) => asString(dig(block, 'type'))) ? blocks : content;
}
