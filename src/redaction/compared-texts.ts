import { LRUCache } from 'lru-cache';
import { listingOf } from '../account/list';
import { Analyser } from '../analysis/analyse';
import { differsOnlyInWhitespace, textDivergenceOf } from '../analysis/differences/text-divergence';
import { commonStart, divergenceOfBlocks } from '../analysis/differences/value-divergence';
import { Differ } from '../analysis/divergences/differ';
import { keyOfDivergence } from '../analysis/findings/key';
import type { Divergence } from '../analysis/model';
import { isJsonTextField } from '../apis/field-roles';
import { isMedia } from '../apis/media';
import { SEGMENTS } from '../apis/terms';
import { blocksOf, commonLength } from '../prompt/block-list';
import { canonicalOf, type Prompt, type PromptBlock } from '../prompt/prompt';
import type { OutlinedRequest } from '../providers/outlined-request';
import type { PriceList } from '../providers/rates';
import type { Log } from '../reading/log';
import type { Reading } from '../reading/reading';
import { dig, type Json, type JsonPath, tryParse } from '../util/json';
import { remembered } from '../util/maps';
import { CommonText, lineStartAt, type Sides } from './common-text';
import { mayBeRemovalNote } from './marks';
import { JSON_SCALAR } from './text-kinds';
import { ComparedText, Ties } from './ties';

/** So much text is kept to compare later changes with. Past that, a finding may come out as two. */
const SUBJECT_CHARACTERS = 32 * 1024 * 1024;

/** Two requests that the analysis compares, and what it asks about them. */
interface Comparison {
  earlier: OutlinedRequest;
  later: OutlinedRequest;
  divergences: Divergence[];
}

class WatchedDiffer extends Differ {
  readonly comparisons = new Map<string, Comparison>();

  override divergences(earlier: OutlinedRequest, later: OutlinedRequest, end: number): Divergence[] {
    const found = super.divergences(earlier, later, end);
    const { divergences } = this.comparisonOf(earlier, later);
    for (const divergence of found) {
      divergences.push(divergence);
      if (divergence.further) divergences.push(divergence.further);
    }
    return found;
  }

  override billingDivergence(earlier: OutlinedRequest, later: OutlinedRequest): Divergence | undefined {
    const found = super.billingDivergence(earlier, later);
    if (found) this.comparisonOf(earlier, later).divergences.push(found);
    return found;
  }

  private comparisonOf(earlier: OutlinedRequest, later: OutlinedRequest): Comparison {
    const lines = `${earlier.exchange.span.line} ${later.exchange.span.line}`;
    return remembered(this.comparisons, lines, () => ({ earlier, later, divergences: [] }));
  }
}

/** Analyses the log once more to see which texts are compared, and ties what those have in common. */
export function tiesOf(log: Log, { requests, plan, description }: Reading, prices: PriceList): Ties {
  const differ = new WatchedDiffer((request) => log.promptOf(request));
  const inOrderOfLog = requests.toSorted((a, b) => a.exchange.span.line - b.exchange.span.line);
  listingOf(new Analyser(differ, 0).analyse(inOrderOfLog, prices), plan, differ, description);

  const ties = new Ties();
  const subjects = new Subjects(ties);
  for (const comparison of differ.comparisons.values()) {
    const { earlier, later, divergences } = comparison;
    if (!earlier.outline || !later.outline) continue;
    if (divergences.length === 0 && !isMasked(comparison)) continue;
    const prompts = [log.promptOf(earlier), log.promptOf(later)] as const;
    for (const divergence of divergences) tieDivergence(ties, subjects, divergence, prompts);
    for (const [before, after] of differingBlocks(comparison, prompts)) tieBlocks(ties, comparison, before, after);
  }
  return ties;
}

const isMasked = ({ earlier, later }: Comparison): boolean => Boolean(earlier.exchange.masked || later.exchange.masked);

/** Keeps the changes of one finding together, also those in different conversations. */
class Subjects {
  private readonly first = new LRUCache<string, { text: ComparedText; index: number }>({ maxSize: SUBJECT_CHARACTERS });

  constructor(private readonly ties: Ties) {}

  add(divergence: Divergence, text: ComparedText, index: number): void {
    // Other changes are grouped by names and kinds, and not by words.
    if (divergence.cause !== 'volatile-value' && divergence.segment !== 'system') return;
    const key = keyOfDivergence(divergence);
    const earlier = this.first.get(key);
    if (earlier) new CommonText(this.ties, [earlier.text, text]).tieSubject([earlier.index, index]);
    else this.first.set(key, { text, index }, { size: text.text.length + 1 });
  }
}

function tieDivergence(
  ties: Ties,
  subjects: Subjects,
  divergence: Divergence,
  prompts: readonly [Prompt, Prompt],
): void {
  const { positions, offset } = divergence;
  if (!positions) return;
  const { segment, block, inner } = positions.after;
  if (segment === 'model' || (offset === undefined && segment !== 'settings')) return;
  const [before, after] = prompts.map((prompt) => {
    if (segment === 'settings') return prompt.settings;
    const found = segment === 'billing' ? prompt.billing : prompt.blocks(segment)[block];
    return found && canonicalOf(found);
  });
  for (const sides of sidesAt(ties, before, after, inner)) {
    const [a, b] = sides;
    const common = new CommonText(ties, sides);
    common.tieDivergence();
    // A further divergence, or one after a mask, is looked for from the start of a line.
    const indexes = [positions.before.index, positions.after.index] as const;
    const isLater = a.text === dig(before, ...inner) && a.kind === 'prose' && indexes[0] > commonStart(a.text, b.text);
    if (isLater) common.tieDivergence([lineStartAt(a.text, indexes[0]), lineStartAt(b.text, indexes[1])]);
    if (!isJsonTextField(inner.at(-1))) subjects.add(divergence, b, indexes[1]);
  }
}

/** The blocks that differ at the same index. */
function* differingBlocks(
  { earlier, later }: Comparison,
  prompts: readonly [Prompt, Prompt],
): Generator<[PromptBlock, PromptBlock]> {
  if (!earlier.outline || !later.outline) return;
  for (const segment of SEGMENTS) {
    const lists = [earlier.outline[segment], later.outline[segment]] as const;
    const [common, shorter] = [commonLength(...lists), Math.min(lists[0].length, lists[1].length)];
    if (common >= shorter) continue;
    const [hashedBefore, hashedAfter] = [blocksOf(lists[0]), blocksOf(lists[1])];
    for (let index = common; index < shorter; index++) {
      if (hashedBefore[index]?.key === hashedAfter[index]?.key) continue;
      const [before, after] = prompts.map((prompt) => prompt.blocks(segment)[index]);
      if (before && after) yield [before, after];
    }
  }
}

/** For what the analysis looks at and does not report. */
function tieBlocks(ties: Ties, comparison: Comparison, blockBefore: PromptBlock, blockAfter: PromptBlock): void {
  const [before, after] = [canonicalOf(blockBefore), canonicalOf(blockAfter)];
  const hasCause = (cause: Divergence['cause']): boolean => comparison.divergences.some((one) => one.cause === cause);

  // It passes over later changes that have the same cause as the first.
  const value = divergenceOfBlocks(blockBefore, blockAfter, isMasked(comparison));
  const text = value && textDivergenceOf(value);
  if (text && hasCause('whitespace') && differsOnlyInWhitespace(text))
    for (const sides of sidesAt(ties, before, after, value.inner)) new CommonText(ties, sides).tieDivergence();
  const note = text?.after ?? after.text;
  if (hasCause('compaction') && typeof note === 'string' && mayBeRemovalNote(note)) ties.include(note);

  if (!isMasked(comparison)) return;
  for (const path of pathsOfDifferingStrings(before, after)) {
    for (const sides of sidesAt(ties, before, after, path)) new CommonText(ties, sides).tiePastMasks();
  }
}

function* pathsOfDifferingStrings(a: Json | undefined, b: Json | undefined, path: JsonPath = []): Generator<JsonPath> {
  if (a === b) return;
  if (typeof a === 'string' && typeof b === 'string') yield path;
  else if (typeof a === 'object' && a !== null)
    for (const [key, child] of Object.entries(a)) yield* pathsOfDifferingStrings(child, dig(b, key), [...path, key]);
}

/** The texts to tie for the two strings at `path`, in the form in which they are scrambled. */
function sidesAt(ties: Ties, holderBefore: Json | undefined, holderAfter: Json | undefined, path: JsonPath): Sides[] {
  const [before, after] = [dig(holderBefore, ...path), dig(holderAfter, ...path)];
  if (typeof before !== 'string' || typeof after !== 'string') return [];
  if (isJsonTextField(path.at(-1))) {
    const valid = [before, after].filter((text) => tryParse(text) !== undefined);
    if (valid.length === 2) return differingScalars(before, after);
    for (const json of valid) ties.jsonAsProse.add(json);
  }
  const sideOf = (holder: Json | undefined, text: string): ComparedText =>
    new ComparedText(text, isMedia(dig(holder, ...path.slice(0, -1)), path.at(-1), text) ? 'media' : 'prose');
  return [[sideOf(holderBefore, before), sideOf(holderAfter, after)]];
}

/** JSON in a string is scrambled value by value. This gives the first and the last pair of values that differ. */
function differingScalars(...texts: [string, string]): Sides[] {
  const [before, after] = texts.map((json) =>
    Array.from(json.matchAll(JSON_SCALAR), ([scalar]) =>
      scalar[0] === '"' ? new ComparedText(JSON.parse(scalar) as string) : new ComparedText(scalar, 'digits'),
    ),
  ) as [ComparedText[], ComparedText[]];
  const firstPair = (a: ComparedText[], b: ComparedText[]): Sides[] => {
    const index = a.findIndex(({ text, kind }, at) => text !== b[at]?.text || kind !== b[at].kind);
    const [left, right] = [a[index], b[index]];
    return left && left.kind === right?.kind ? [[left, right]] : [];
  };
  return [...firstPair(before, after), ...firstPair(before.toReversed(), after.toReversed())];
}
