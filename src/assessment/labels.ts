import type { Item } from '../account/item';
import { withoutValues } from '../analysis/differences/volatile-value';
import type { Divergence } from '../analysis/model';
import type { Segment } from '../apis/terms';
import type { Traits } from './traits';

// A clock that was only rounded to the minute breaks nothing in a short run, and is not fixed. Nor is a customer's name
// in a test with one customer. Both still have their label in its place.

/** So much of the text from a label on stands for its value. */
const VALUE_LENGTH = 200;

/** The fixed words by which a varying text is known. */
export interface Label {
  /** Empty for a value that is alone on its line. */
  words: string;
  segment: Segment;
  differsWithinConversation: boolean;
}

export function labelsOf({ step, story: { divergence, kind } }: Item): Label[] {
  const moved = (step?.details.moved?.texts ?? []).flatMap(({ name: { label }, from, differsBy }): Label | [] => {
    const [words, segment] = [wordsIn(label), from === 'system' ? from : ('messages' as const)];
    return words ? { words, segment, differsWithinConversation: differsBy === 'request' } : [];
  });
  const isValueAtFault =
    divergence?.cause === 'volatile-value' && (kind !== 'habit' || !!step?.changes.move || !!step?.changes.tools);
  return [...moved, ...(isValueAtFault ? labelOfValue(divergence, kind !== 'habit') : [])];
}

function labelOfValue({ segment, beside }: Divergence, differsWithinConversation: boolean): Label[] {
  if (segment === 'model' || segment === 'settings') return [];
  return [{ words: wordsIn(beside?.[0]) || wordsIn(beside?.[1]), segment, differsWithinConversation }];
}

/** The longest run without a value, since a value can come in another form next time. */
function wordsIn(text = ''): string {
  const runs = withoutValues(text)
    .split(/[#…]/)
    .filter((run) => /\p{L}/u.test(run));
  return runs.reduce((longest, run) => (run.length > longest.length ? run : longest), '').trim();
}

/** Whether the second run has the label where the first had it, with a value that varied less. */
export function isOnlyIdle(label: Label, before: Traits, after: Traits): boolean {
  const [was, is] = [valuesOf(label, before), valuesOf(label, after)];
  // The rules may name the label too, and go on doing so once it has moved.
  const timesBefore = was.map(({ length }) => length).sort((a, b) => a - b)[0] ?? 1;
  if (!is.some(({ length }) => length >= timesBefore)) return false;
  // Ahead of the messages, such a value breaks the cache whenever it does change.
  if (label.differsWithinConversation && label.segment !== 'messages') return true;
  const variety = (values: string[][]): number => new Set(values.map((some) => some.join())).size;
  return variety(is) < Math.max(2, Math.min(variety(was), before.conversations, after.conversations));
}

/** For each text that has the label: what stands at it, as often as it has it. */
function valuesOf({ words, segment }: Label, { texts }: Traits): string[][] {
  const isBareValue = (line: string): boolean => /\d/.test(line) && !/\p{L}/u.test(withoutValues(line));
  const valuesIn = (text: string): string[] => {
    if (!words) return text.split('\n').filter(isBareValue);
    const parts = text.split(words);
    // The words can also follow the value on its line.
    return parts.slice(1).map((rest, at) => (parts[at]?.split('\n').at(-1) ?? '') + rest.slice(0, VALUE_LENGTH));
  };
  return texts[segment].map(valuesIn).filter(({ length }) => length > 0);
}
