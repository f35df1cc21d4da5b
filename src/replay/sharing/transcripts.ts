import { type Draft, type Line, sizeOf, type Transcript } from '../draft';

// Some programs send their whole history as one message, which they build anew for each request:
//
//     Task: …       Task: …       Task: …
//     Step 1: …     Step 1: …     (1 step left out)
//     Page: A       Step 2: …     Step 2: …
//                   Page: B       Step 3: …
//                                 Page: C
//
// Its sign is that what one request added comes back in the next, right after what the one before had added.

/** What a request adds counts as a step from this size on. A note that steps were left out is smaller. */
const MIN_STEP_BYTES = 120;

interface Candidate {
  readonly index: number;
  readonly block: number;
  readonly lines: readonly Line[];
  link?: Link;
}

/** The lines that a candidate has in common with an earlier one, in a row. */
interface Link {
  readonly earlier: Candidate;
  /** Where they start and end in the earlier one, and where they end in this one. */
  readonly earlierStart: number;
  readonly earlierEnd: number;
  readonly end: number;
  readonly dropsSteps: boolean;
}

export function withTranscripts(drafts: readonly Draft[]): Draft[] {
  const firstSenders = new Map<number, Candidate>();
  const transcripts = new Map<number, Transcript>();
  const note = (candidate: Candidate, closingLines: number): void => {
    const { index, block, lines, link } = candidate;
    const earlier = link && transcripts.has(link.earlier.index) ? link.earlier.index : undefined;
    const [newLines, dropsSteps] = [lines.length - (link?.end ?? 0), link?.dropsSteps === true];
    transcripts.set(index, { block, earlier, closingLines, newLines, dropsSteps });
  };

  for (const candidate of drafts.flatMap(candidateOf)) {
    const link = (candidate.link = linkOf(candidate, firstSenders));
    for (const { key } of candidate.lines) if (!firstSenders.has(key)) firstSenders.set(key, candidate);
    const before = link?.earlier.link;
    if (!link || !before || link.earlierStart > before.end || link.earlierEnd <= before.end) continue;
    if (link.earlierStart === before.end && !transcripts.has(link.earlier.index)) continue;

    // A message in which one part after another is replaced has that sign too, but it does not grow.
    const step = sizeOf(link.earlier.lines.slice(before.end, link.earlierEnd));
    if (!link.dropsSteps && sizeOf(candidate.lines) - sizeOf(before.earlier.lines) < step / 2) continue;

    const closingOf = ({ earlier, earlierEnd }: Link): readonly Line[] => earlier.lines.slice(earlierEnd);
    if (!transcripts.has(before.earlier.index)) note(before.earlier, closingOf(before).length);
    note(link.earlier, closingOf(link).length);
    // Until a later request shows where this history ends, it is taken to be followed by the same words as the last.
    const [firstClosing] = closingOf(link);
    const closingStart = candidate.lines.findIndex(({ key }, at) => at >= link.end && key === firstClosing?.key);
    note(candidate, firstClosing ? candidate.lines.length - Math.max(link.end, closingStart) : 0);
  }
  return drafts.map((draft, index) =>
    transcripts.has(index) ? { ...draft, transcript: transcripts.get(index) } : draft,
  );
}

/** The largest text of a request that has no reply. */
function candidateOf({ messages }: Draft, index: number): Candidate[] {
  if (messages.some(({ assistant }) => assistant)) return [];
  const largest = messages.filter(({ lines }) => lines).sort((a, b) => b.size - a.size)[0];
  return largest?.lines ? [{ index, block: messages.indexOf(largest), lines: largest.lines }] : [];
}

function linkOf({ lines }: Candidate, firstSenders: ReadonlyMap<number, Candidate>): Link | undefined {
  const sizes = new Map<Candidate | undefined, number>();
  for (const { key, size } of lines) sizes.set(firstSenders.get(key), (sizes.get(firstSenders.get(key)) ?? 0) + size);
  const [earlier] = [...sizes]
    .flatMap(([sender, size]) => (sender && size >= MIN_STEP_BYTES ? sender : []))
    .sort((a, b) => b.index - a.index);
  if (!earlier) return undefined;

  const isSame = (own: number, other: number): boolean =>
    lines[own] !== undefined && lines[own].key === earlier.lines[other]?.key;
  let start = lines.findIndex(({ key }) => firstSenders.get(key) === earlier);
  const shift = earlier.lines.findIndex(({ key }) => key === lines[start]?.key) - start;
  let [end, common] = [start, 0];
  while (isSame(end, end + shift)) end++;
  while (isSame(start - 1, start - 1 + shift)) start--;
  while (common < start && isSame(common, common)) common++;

  const continuesEarlier = sizeOf(lines.slice(common, start)) < MIN_STEP_BYTES && end < lines.length;
  const dropsSteps = start > 0 || shift > 0;
  return continuesEarlier
    ? { earlier, earlierStart: start + shift, earlierEnd: end + shift, end, dropsSteps }
    : undefined;
}
