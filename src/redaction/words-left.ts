import { LRUCache } from 'lru-cache';
import { PUBLIC_KEYS, PUBLIC_VALUES } from '../apis/public-names';
import type { Exchange } from '../formats/exchange';
import { isPlaceholder } from '../log/placeholders';
import type { CopyFault } from '../present/words/redaction';
import type { Log } from '../session/log';
import { heldReplyOf } from './lines';
import { isCauseWord, withoutKeptMarks } from './marks';

/** In a large log, some shorter word is sure to come out as itself by chance. */
const WORD = /\p{L}{6}\p{L}*|\p{Script=Han}{3}\p{L}*|\d{10}\d*/gu;
const wordsIn = (text: string | undefined): string[] => text?.match(WORD) ?? [];
const PUBLIC_WORDS = new Set([...PUBLIC_KEYS, ...PUBLIC_VALUES].flatMap(wordsIn));
const REMEMBERED_CHARACTERS = 16 * 1024 * 1024;

/** Gives the texts and keys of a value, but for those that an earlier request has had. */
class NewTexts {
  private readonly objects = new WeakSet<object>();
  private readonly texts = new LRUCache<string, true>({ maxSize: REMEMBERED_CHARACTERS });

  in(value: unknown, withKeys: boolean, found: string[] = []): string[] {
    if (typeof value === 'string' && !this.texts.get(value)) {
      this.texts.set(value, true, { size: value.length + 64 });
      found.push(value);
    } else if (typeof value === 'object' && value !== null && !this.objects.has(value)) {
      this.objects.add(value);
      if (withKeys && !Array.isArray(value)) for (const key of Object.keys(value)) this.in(key, withKeys, found);
      for (const child of Object.values(value)) this.in(child, withKeys, found);
    }
    return found;
  }
}

/** Counts, and the words for their kinds, are the product's own. So is a reason for a miss that it knows. */
function loggedPartOf(exchange: Exchange): object {
  const missReason = exchange.missReason?.changed ? undefined : exchange.missReason;
  return { ...exchange, api: undefined, usage: undefined, partialUsage: undefined, missReason };
}

/** The first line of the written copy that has a word of the original in its place, in a text of the same length. */
export function wordLeftIn(copy: Log, original: Log): CopyFault | undefined {
  const [before, after] = [new NewTexts(), new NewTexts()];
  const copies = copy.calls();
  for (const call of original.calls()) {
    const { line } = call.exchange.span;
    const next = copies.next();
    if (next.done) return { aspect: 'verdict', line };
    const { span, model, responseModel, host } = next.value.exchange;
    const shown = new Set([model, responseModel, host].flatMap(wordsIn));

    const texts = [
      ...before.in(loggedPartOf(call.exchange), false),
      ...before.in([call.body, heldReplyOf(call)], true),
    ];
    const { request, reply, ...rest } = copy.file.recordAt(span);
    const copied = new Set(
      [...after.in(rest, false), ...after.in([request, reply], true)].flatMap((text) => placedWordsIn(text)),
    );
    const isPrivate = (word: string): boolean => !PUBLIC_WORDS.has(word) && !shown.has(word) && !isCauseWord(word);
    const left = texts.flatMap(placedWordsIn).filter((placed) => copied.has(placed));
    if (left.some((placed) => isPrivate(placed.slice(placed.lastIndexOf(' ') + 1)))) return { aspect: 'words', line };
  }
  return undefined;
}

function placedWordsIn(text: string): string[] {
  if (isPlaceholder(text)) return [];
  return Array.from(withoutKeptMarks(text).matchAll(WORD), ({ 0: word, index }) => `${text.length} ${index} ${word}`);
}
