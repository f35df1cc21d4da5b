import type { PromptSource, Request } from '../analysis/model';
import type { Segment } from '../apis/terms';
import { keyOf } from '../prompt/fingerprint';
import { canonicalOf, plainTextOf, type PromptBlock } from '../prompt/prompt';
import { isWhole } from '../replay/draft';
import { conversationsIn } from '../replay/drafting/applications';
import { linesIn } from '../replay/text';
import type { Json } from '../util/json';

/** So many conversations are looked at, and lines of at least this length. */
const CONVERSATIONS = 4;
const MIN_LINE_LENGTH = 24;
/** With fewer traits than this, having none in common says nothing. */
const MIN_TRAITS = 5;
/** Texts with this much in common are of one application. */
export const SURE_LIKENESS = 0.5;

/** What the first and the last request of a few conversations show of the program that sent them. */
export interface Traits {
  conversations: number;
  /** The different texts of each segment. Those of the messages are only the first and the newest message. */
  texts: Record<Segment, string[]>;
  /** Hashes of the lines that its conversations start with. */
  keys: number[];
}

export function traitsOf(requests: readonly Request[], promptOf: PromptSource): Traits {
  const conversations = conversationsIn(requests.filter(isWhole)).slice(0, CONVERSATIONS);
  const texts = { tools: new Set<string>(), system: new Set<string>(), messages: new Set<string>() };
  const keys = new Set<number>();
  const textOf = (blocks: readonly PromptBlock[]): string => blocks.flatMap((one) => plainTextOf(one) ?? []).join('\n');

  for (const request of new Set(conversations.flatMap((members) => [members[0], members.at(-1) as Request]))) {
    const prompt = promptOf(request);
    const blocks = prompt.blocks('messages');
    const [opening, newest] = [blocks[0], blocks.at(-1)].map((one) =>
      textOf(blocks.filter(({ item }) => item === one?.item)),
    );
    const tools = prompt.blocks('tools').map(canonicalOf).flatMap(stringsIn).join('\n');
    const system = textOf(prompt.blocks('system'));
    texts.tools.add(tools);
    texts.system.add(system);
    texts.messages.add(opening ?? '').add(newest ?? '');
    for (const { text } of linesIn([tools, system, opening].join('\n')))
      if (text.length >= MIN_LINE_LENGTH) keys.add(keyOf(text));
  }
  return {
    conversations: conversations.length,
    texts: { tools: [...texts.tools], system: [...texts.system], messages: [...texts.messages] },
    keys: [...keys],
  };
}

function stringsIn(value: Json | undefined): string[] {
  if (typeof value === 'string') return [value];
  return value && typeof value === 'object' ? Object.values(value).flatMap(stringsIn) : [];
}

/** From 0 to 1: how much of the smaller one the other has too. Undefined if there is too little to tell. */
export function likenessOf(a: readonly number[], b: readonly number[]): number | undefined {
  const keys = new Set(a);
  const [common, least] = [b.filter((key) => keys.has(key)).length, Math.min(a.length, b.length)];
  return common > 0 ? common / least : least >= MIN_TRAITS ? 0 : undefined;
}
