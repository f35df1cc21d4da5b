// Text can be sent again with none of its lines unchanged: rows in another order within one line, or a time on each row.
// Such text is known by its phrases. A phrase that a text has several times is only its template, and proves nothing.

const WORD = /[\p{L}\p{N}]+/gu;
const PHRASE_WORDS = 4;
/** Less than this share can be common by chance, as when two requests retrieve some of the same passages. */
const MIN_SHARE = 2 / 3;
/** With more template than this, too few words are left to go by. */
const MAX_TEMPLATE_SHARE = 2 / 3;

const wordsIn = (text: string): string[] => text.match(WORD) ?? [];

const phrasesOf = (words: readonly string[]): string[] =>
  words.slice(PHRASE_WORDS - 1).map((_, start) => words.slice(start, start + PHRASE_WORDS).join(' '));

/** The share of a text's words that an earlier text had too, in whatever order. 0 unless that is most of them. */
export function scatteredShareOf(text: string, earlier: string): number {
  const words = wordsIn(text);
  const [phrases, known] = [phrasesOf(words), new Set(phrasesOf(wordsIn(earlier)))];
  const [seen, template] = [new Set<string>(), new Set<string>()];
  for (const phrase of phrases) (seen.has(phrase) ? template : seen).add(phrase);

  const wordsWithin = (chosen: ReadonlySet<string>): boolean[] => {
    const isWithin = words.map(() => false);
    phrases.forEach((phrase, start) => chosen.has(phrase) && isWithin.fill(true, start, start + PHRASE_WORDS));
    return isWithin;
  };
  const [isShared, isOfTemplate] = [wordsWithin(known), wordsWithin(template)];
  const shareOf = (flags: readonly boolean[]): number => flags.filter(Boolean).length / Math.max(1, flags.length);
  const isMostlyShared = shareOf(isShared.filter((_, at) => !isOfTemplate[at])) >= MIN_SHARE;
  return isMostlyShared && shareOf(isOfTemplate) <= MAX_TEMPLATE_SHARE ? shareOf(isShared) : 0;
}
