import { remembered } from '../../util/maps';
import { type Block, CHANGING, type Draft, FIXED, type Line, openingOf, OWN, sizeOf } from '../draft';
import { addedText, joined, type Run, runsOf, withLines } from '../text';
import { nameOf, nameOfEnd } from '../text-names';
import { type Change, type Details, isDifferent, type MovedText, when } from './change';
import { replyStartsIn, historyDiffOf } from './history';

//     system   You are a support bot.             system   You are a support bot.
//              You are talking to Alice.                   Refunds take five days. …
//              It is 09:14.                 →              You are talking to Alice.
//              Refunds take five days. …          user     Where is my parcel?
//     user     Where is my parcel?                         It is 09:14.

/** Shared text in the messages is worth putting first from this size on. */
const MIN_SHARED_BYTES = 1000;
const MAX_NAMED = 6;
/** A label is told from its value by so many other requests. */
const MAX_COMPARED = 30;

/**
 * Text that differs goes after the text that requests share. Text that changes within a conversation goes into the newest
 * message, where it is `kept` as part of the history, or is only `passing`: sent last, and never again.
 */
export const move: Change<'kept' | 'passing'> = {
  action: 'move',
  failsCheck: true,
  cures: (cause, divergence) => divergence?.segment === 'system' && cause !== 'whitespace',

  valuesFor: ({ drafts }) => [
    ...when(
      isDifferent(
        drafts,
        drafts.map((draft) => rearranged(draft).draft),
      ),
      'kept',
    ),
    ...when(
      drafts.some((draft) => arrangementOf(draft).newest.length > 0),
      'passing',
    ),
  ],

  apply(drafts, value) {
    // For each draft: the text that went into each of its user's messages, up to the newest.
    const movedTextsByDraft: (Block | undefined)[][] = [];
    const latestOf: (Block | undefined)[] = [];
    return drafts.map((logged, index) => {
      const { draft, note } = rearranged(logged);
      if (value === 'passing')
        return note ? { ...draft, messages: [...draft.messages, { ...note, isSentOnce: true }] } : draft;

      const [previous = -1, { turnLine, line }] = [draft.previous, draft.request];
      const mustSendAgain = note?.key !== latestOf[previous]?.key || turnLine === line;
      latestOf[index] = note;
      movedTextsByDraft[index] = [
        ...earlierNotesOf(logged, drafts[previous], movedTextsByDraft[previous]),
        mustSendAgain ? note : undefined,
      ];
      return movedTextsByDraft[index].some(Boolean) ? withNotes(draft, movedTextsByDraft[index]) : draft;
    });
  },

  detailsOf: (before, _, drafts) => detailsOfMove(before, drafts),
};

/** Where the runs of a draft's start go, each list in its new order. */
interface Arrangement {
  readonly system: readonly Run[];
  readonly opening: readonly Run[];
  readonly newest: readonly Run[];
  readonly logged: Readonly<Record<'system' | 'opening', readonly Run[]>>;
  /** The shared text after the system prompt, behind which the system prompt's other text has to go. */
  readonly behind: NonNullable<Details['moved']>['behind'];
}

function arrangementOf(draft: Draft): Arrangement {
  const { tools, messages, examples, request } = draft;
  const system = draft.system.flatMap(runsOf);
  const opening = messages.slice(...openingOf(draft)).flatMap(runsOf);
  const byLevel = (runs: readonly Run[]): Run[] => runs.toSorted((a, b) => a.level - b.level);

  const shared = opening.filter(({ level }) => level < OWN);
  const isOpeningShared =
    sizeOf(shared) >= MIN_SHARED_BYTES && opening.every(({ block }) => block.kind !== 'tool-result');
  const areToolsBehind = request.rules.systemComesFirst && sizeOf(tools) >= MIN_SHARED_BYTES;
  const areExamplesBehind = sizeOf(messages.slice(0, examples)) >= MIN_SHARED_BYTES;
  const behind = areToolsBehind
    ? 'tools'
    : areExamplesBehind
      ? 'examples'
      : isOpeningShared
        ? 'shared-text'
        : undefined;
  const lastStaying = behind === undefined ? OWN : behind === 'shared-text' ? (byLevel(shared)[0] as Run).level : FIXED;

  const steady = system.filter(({ level }) => level < CHANGING);
  const leaving = steady.filter(({ level, lines }) => level > lastStaying && lines && opening.length > 0);
  const staying = steady.filter((run) => !leaving.includes(run));
  const isInTheWay = (run: Run): boolean => staying.slice(staying.indexOf(run)).some(({ level }) => level < run.level);
  // A message that is not reordered may start with a tool's result, which has to stay first.
  const startsWithResult = opening[0]?.block.kind === 'tool-result';
  return {
    // Text that has to move goes behind what is in its place already.
    system: byLevel([...staying.filter((run) => !isInTheWay(run)), ...staying.filter(isInTheWay)]),
    opening: isOpeningShared
      ? byLevel([...leaving, ...opening])
      : startsWithResult
        ? [...opening, ...byLevel(leaving)]
        : [...byLevel(leaving), ...opening],
    newest: system.filter(({ level }) => level === CHANGING),
    logged: { system, opening },
    behind: leaving.length > 0 ? behind : undefined,
  };
}

/** A draft with its start in order. A `note` is the text that was taken out of it for its newest message. */
interface Rearranged {
  readonly draft: Draft;
  readonly note: Block | undefined;
}

/** A search applies the move to the same drafts many times. */
const KNOWN = new WeakMap<Draft, Rearranged>();

const rearranged = (draft: Draft): Rearranged => remembered(KNOWN, draft, () => rearrange(draft));

function rearrange(draft: Draft): Rearranged {
  const { system, opening, newest, logged } = arrangementOf(draft);
  const isSame = (a: readonly Run[], b: readonly Run[]): boolean =>
    a.length === b.length && a.every((run, at) => run === b[at]);
  if (isSame(system, logged.system) && isSame(opening, logged.opening)) return { draft, note: undefined };

  const [start, end] = openingOf(draft);
  const messages = isSame(opening, logged.opening)
    ? draft.messages
    : [
        ...draft.messages.slice(0, start),
        ...blocksFor(opening, draft.messages.slice(start, end)),
        ...draft.messages.slice(end),
      ];
  return {
    draft: { ...draft, system: blocksFor(system, draft.system), messages },
    note: newest.length > 0 ? addedText(joined(newest.map(({ lines = [] }) => lines))) : undefined,
  };
}

/** A run stays in its block as long as the blocks stay in order. Any other joins the text that it now follows. */
function blocksFor(runs: readonly Run[], logged: readonly Block[]): Block[] {
  const parts: { home: Block | undefined; runs: (readonly Line[])[] }[] = [];
  let reached = -1;
  for (const { block, lines } of runs) {
    const [place, last] = [logged.indexOf(block), parts.at(-1)];
    if (lines && last?.runs.length && (place <= reached || !last.home)) {
      last.runs.push(lines);
      if (place > reached) last.home = block;
    } else parts.push({ home: !lines || place > reached ? block : undefined, runs: lines ? [lines] : [] });
    reached = Math.max(reached, place);
  }
  const blocks = parts.map(({ home, runs }) => {
    if (!home) return addedText(joined(runs));
    return runs.length === 0 ? home : withLines(home, joined(runs));
  });
  // The breakpoint at the end stays at the end.
  const [last, mark] = [blocks.at(-1), logged.at(-1)?.mark];
  return last && mark
    ? blocks.map((block, at) => ({
        ...block,
        mark: block === last ? mark : parts[at]?.home === logged.at(-1) ? undefined : block.mark,
      }))
    : blocks;
}

function earlierNotesOf(
  draft: Draft,
  previous: Draft | undefined,
  notes: readonly (Block | undefined)[] = [],
): (Block | undefined)[] {
  const rewrite = previous && historyDiffOf(previous, draft);
  const newReplies = rewrite ? replyStartsIn(draft.messages.slice(rewrite.newStart)).length : 0;
  return newReplies === 0 ? notes.slice(0, -1) : [...notes, ...Array<undefined>(newReplies - 1)];
}

/** Puts each note at the end of its message. They are counted from the newest, since a trim drops the oldest. */
function withNotes(draft: Draft, notes: readonly (Block | undefined)[]): Draft {
  const messages = [...draft.messages];
  const ends = [...replyStartsIn(messages).filter((end) => end > draft.examples), messages.length];
  for (let back = 1; back <= Math.min(ends.length, notes.length); back++) {
    const [end, note] = [ends.at(-back) as number, notes.at(-back)];
    const last = messages[end - 1];
    if (note && last) messages.splice(end - 1, 1, { ...last, mark: undefined }, { ...note, mark: last.mark });
  }
  return { ...draft, messages };
}

function detailsOfMove(draft: Draft, drafts: readonly Draft[]): Details {
  const { system, opening, newest, logged, behind } = arrangementOf(draft);
  const [before, after] = [
    [...logged.system, ...logged.opening],
    [...system, ...opening, ...newest],
  ];
  const isOvertaken = (run: Run, at: number): boolean =>
    before.slice(at + 1).some((later) => after.indexOf(later) < after.indexOf(run));
  const moved = before.filter(
    (run, at) => run.lines && (isOvertaken(run, at) || (logged.system.includes(run) && !system.includes(run))),
  );

  // What the same place holds in other requests tells a label from its value.
  const lineBefore = (runs: readonly Run[], at: number): Line | undefined => runs[at - 1]?.lines?.at(-1);
  const othersAt = (run: Run): Line[] =>
    drafts.slice(0, MAX_COMPARED).flatMap((other) => {
      const runs = Object.values(arrangementOf(other).logged).flat();
      const anchor = lineBefore(before, before.indexOf(run))?.key;
      const same = runs.find(({ level }, at) => level === run.level && lineBefore(runs, at)?.key === anchor);
      return same?.lines?.slice(0, 1) ?? [];
    });

  const texts = moved
    .slice(0, MAX_NAMED)
    .sort((a, b) => after.indexOf(a) - after.indexOf(b))
    .map((run): MovedText => {
      const { lines = [], level } = run;
      const from = logged.system.includes(run) ? 'system' : 'opening';
      const shared = after.slice(0, after.indexOf(run)).findLast((other) => other.level < level)?.lines;
      return {
        name: nameOf(lines, logged[from][logged[from].indexOf(run) - 1]?.lines, othersAt(run)),
        differsBy: level === CHANGING ? 'request' : level === OWN ? 'conversation' : 'group',
        from,
        to: newest.includes(run) ? 'newest' : system.includes(run) ? 'system' : 'opening',
        goesAfter: shared && nameOfEnd(shared),
      };
    });
  const last = draft.system.at(-1);
  const keepsSystemMark = !!last?.mark && system.length > 0 && system.every(({ block }) => block !== last);
  return { moved: { texts, count: moved.length, behind }, keepsSystemMark };
}
