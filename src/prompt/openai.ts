import { asArray, asString, dig, type Json, type JsonObject } from '../log/json';
import { contentPieces, type Dialect, endsOf, isClaude, type Piece, sectionOf } from './dialect';

const isInstruction = (message: Json | undefined): boolean => {
  const role = dig(message, 'role');
  return role === 'system' || role === 'developer';
};

const hasMarker = (message: JsonObject): boolean =>
  asArray(message.content).some((block) => dig(block, 'cache_control'));

function fieldPieces(message: JsonObject, ...fields: string[]): Piece[] {
  return fields.flatMap((field) => (message[field] ? [{ at: `.${field}`, raw: message[field] }] : []));
}

export const openai: Dialect = {
  name: 'openai',

  recognises(body, model) {
    if (body.system || dig(body, 'tools', 0, 'input_schema')) return false;
    const ends = endsOf(body);
    if (dig(body, 'tools', 0, 'function') || isInstruction(ends[0])) return true;
    if (ends.some((message) => message.role === 'tool' || message.tool_calls)) return true;
    // Only plain turns are left, which both APIs spell alike. The model tells whose cache it is.
    return model !== undefined && !isClaude(model) && !body.cache_control && !ends.some(hasMarker);
  },

  sections(body) {
    const messages = sectionOf(body, 'messages');
    const firstTurn = messages.items.findIndex((message) => !isInstruction(message));
    const split = firstTurn < 0 ? messages.items.length : firstTurn;
    return {
      tools: sectionOf(body, body.functions ? 'functions' : 'tools'),
      system: { ...messages, items: messages.items.slice(0, split) },
      messages: { ...messages, items: messages.items.slice(split), firstIndex: split },
    };
  },

  piecesOf: (message) => [
    ...fieldPieces(message, 'name', 'tool_call_id', 'reasoning_content'),
    ...contentPieces(message),
    ...fieldPieces(message, 'refusal', 'function_call'),
    ...asArray(message.tool_calls).map((raw, index) => ({ at: `.tool_calls[${index}]`, raw })),
  ],

  settings: ({ model }) => [
    'response_format',
    'reasoning_effort',
    'reasoning',
    ...(isClaude(asString(model)) ? ['thinking', 'tool_choice'] : ['prompt_cache_key']),
  ],
};
