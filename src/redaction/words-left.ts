import { LRUCache } from 'lru-cache';
import { PUBLIC_KEYS, PUBLIC_VALUES } from '../apis/public-names';
import type { Exchange } from '../formats/exchange';
import { isPlaceholder } from '../log/placeholders';
import type { CopyFault } from '../present/words/redaction';
import type { Log, LoggedCall } from '../reading/log';
import { heldReplyOf } from './lines';
import { isCauseWord, withoutKeptMarks } from './marks';

/**
 * A word that is long enough to check. In a large log, some shorter word is sure to be scrambled into itself by chance.
 */
const WORD = /\p{L}{6}\p{L}*|\p{Script=Han}{3}\p{L}*|\d{10}\d*/gu;
const wordsIn = (text: string | undefined): string[] => text?.match(WORD) ?? [];
const PUBLIC_WORDS = new Set([...PUBLIC_KEYS, ...PUBLIC_VALUES].flatMap(wordsIn));
const REMEMBERED_CHARACTERS = 16 * 1024 * 1024;

/** Collects the strings in a value, and leaves out those that it has seen before. */
class NewTexts {
  private readonly objects = new WeakSet<object>();
  private readonly texts = new LRUCache<string, true>({ maxSize: REMEMBERED_CHARACTERS });

  inCall(call: LoggedCall): string[] {
    return this.in([call.body, heldReplyOf(call)], true, this.in(loggedPartOf(call.exchange), false));
  }

  private in(value: unknown, withKeys: boolean, found: string[] = []): string[] {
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

/** The fields of an exchange that hold text from the log. Usage and known miss reasons hold only our own words. */
function loggedPartOf(exchange: Exchange): object {
  const missReason = exchange.missReason?.changed ? undefined : exchange.missReason;
  return { ...exchange, api: undefined, url: undefined, usage: undefined, partialUsage: undefined, missReason };
}

/**
 * Looks for private words that scrambling missed: the same word at the same offset of a text of the same length, in the
 * copy and in the original. Gives the first line that has one.
 */
export function wordLeftIn(copy: Log, original: Log): CopyFault | undefined {
  const [before, after] = [new NewTexts(), new NewTexts()];
  const copies = copy.calls();
  for (const call of original.calls()) {
    const { line } = call.exchange.span;
    const next = copies.next();
    if (next.done) return { aspect: 'verdict', line };
    const { model, responseModel, host } = next.value.exchange;
    const shown = new Set([model, responseModel, host].flatMap(wordsIn));

    const [texts, copiedTexts] = [before.inCall(call), after.inCall(next.value)];
    const copied = new Set(copiedTexts.flatMap(placedWordsIn).map(({ place }) => place));
    const isPrivate = (word: string): boolean => !PUBLIC_WORDS.has(word) && !shown.has(word) && !isCauseWord(word);
    const isLeft = (word: PlacedWord): boolean => copied.has(word.place) && isPrivate(word.text);
    if (texts.flatMap(placedWordsIn).some(isLeft)) return { aspect: 'words', line };
  }
  return undefined;
}

interface PlacedWord {
  text: string;
  /** The same for two words only if they are equal, and at the same offset in texts of the same length. */
  place: string;
}

function placedWordsIn(text: string): PlacedWord[] {
  if (isPlaceholder(text)) return [];
  return Array.from(withoutKeptMarks(text).matchAll(WORD), ({ 0: word, index }) => ({
    text: word,
    place: `${text.length} ${index} ${word}`,
  }));
}
