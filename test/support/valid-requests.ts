import { expect } from 'vitest';
import { typeFaultIn } from './sdk-types';

const MARKERS = ['cache_control', 'prompt_cache_breakpoint', 'cachePoint'];
/** What these hold is the user's own data. */
const DATA = ['input_schema', 'inputSchema', 'parameters', 'args', 'response', 'json'];
const MAX_BREAKPOINTS = 4;

/** Every object in a value, each after those within it, which is the order in which they end. */
function objectsIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  const isData = (key) => DATA.includes(key) || (key === 'input' && 'name' in value);
  const inner = Object.entries(value).flatMap(([key, child]) => (isData(key) ? [] : objectsIn(child)));
  return Array.isArray(value) ? inner : [...inner, value];
}

const partsOf = (message) =>
  [message.content ?? message.parts].flat().filter((part) => typeof part === 'object' && part);
const callsOf = (item) =>
  [
    ...partsOf(item).map((part) =>
      part.type === 'tool_use' ? part.id : (part.toolUse?.toolUseId ?? part.functionCall?.name),
    ),
    ...(item.tool_calls ?? []).map(({ id }) => id),
    item.type?.endsWith('_call') ? item.call_id : undefined,
  ].filter(Boolean);
const resultIdOf = (part) => part.tool_use_id ?? part.toolResult?.toolUseId ?? part.functionResponse?.name;
const resultsOf = (item) =>
  [...partsOf(item).map(resultIdOf), item.tool_call_id, item.type?.endsWith('_output') && item.call_id].filter(Boolean);

function* conversationFaults(messages, isHeld) {
  let open = [];
  for (const [index, message] of messages.entries()) {
    const [calls, results] = [callsOf(message), resultsOf(message)];
    for (const id of results) {
      if (open.includes(id)) open.splice(open.indexOf(id), 1);
      else if (!isHeld) yield `the result of ${id} has no call`;
    }
    if (open.length > 0 && message.role === 'user') yield `no result follows the call ${open[0]}`;
    open = message.role === 'user' ? [] : [...open, ...calls];

    const parts = partsOf(message).filter((part) => !part.cachePoint);
    if (parts.findLastIndex(resultIdOf) >= parts.filter(resultIdOf).length)
      yield `text stands before a result in message ${index}`;
    if (message.role && parts.length + calls.length + results.length === 0 && !message.content?.trim?.())
      yield `message ${index} is empty`;
  }
}

function* ruleFaults(name, body) {
  const listed = body.messages ?? body.contents ?? body.input;
  const messages = Array.isArray(listed) ? listed : [];
  const tools = body.tools ?? body.toolConfig?.tools;
  const objects = [...objectsIn([tools, body.system, body.systemInstruction, messages]), body];

  const markers = objects.flatMap((object) => MARKERS.flatMap((field) => object[field] ?? []));
  if (markers.length > MAX_BREAKPOINTS) yield `${markers.length} breakpoints`;
  const isLong = ({ ttl }) => ttl === '1h' || ttl === '12h';
  if (markers.findLastIndex(isLong) >= markers.filter(isLong).length) yield 'a longer lifetime follows a shorter one';
  if (objects.some(({ text }) => typeof text === 'string' && !text.trim())) yield 'a text is empty';
  if (tools?.length === 0 && name === 'Converse') yield 'the list of tools is empty';
  if (name === 'Converse' && messages.some(({ role }, index) => role === messages[index - 1]?.role))
    yield 'the roles do not alternate';
  if (messages.some((item) => item.role === 'assistant' && partsOf(item).some(({ type }) => type === 'input_text')))
    yield 'a reply has input text';
  yield* conversationFaults(messages, Boolean(body.previous_response_id ?? body.conversation ?? body.thread));
}

/**
 * Takes out what hosts accept beyond the SDKs' types: Claude's marker, which gateways pass on from OpenAI's APIs, and
 * twelve hours on OpenAI's own marker, which its SDK does not list yet.
 */
function withoutExtensions(name, body) {
  if (name !== 'Chat' && name !== 'Responses') return body;
  const isGateway = !/gpt/.test(body.model);
  return JSON.parse(JSON.stringify(body), (key, value) => {
    if (key === 'cache_control' && isGateway && value.type === 'ephemeral') return undefined;
    return key === 'ttl' && value === '12h' ? undefined : value;
  });
}

/** Why a host would refuse this body. `apiName` is any name that has Messages, Chat, Responses, Converse or Gemini in it. */
export function faultsIn(apiName, body) {
  const name = ['Messages', 'Chat', 'Responses', 'Converse', 'Gemini'].find((one) =>
    new RegExp(one, 'i').test(apiName),
  );
  if (!name) throw new Error(`No API is called ${apiName}`);
  // A trace's retelling is no request, so no SDK has a type for it.
  const path = /normalised/i.test(apiName) ? undefined : typeFaultIn(name, withoutExtensions(name, body));
  return [...(path ? [`the SDK’s types do not allow ${path}`] : []), ...ruleFaults(name, body)];
}

export function expectValid(apiName, body) {
  expect(faultsIn(apiName, body)).toEqual([]);
}
