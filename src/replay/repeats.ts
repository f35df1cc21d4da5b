import { firstPassOf, promptTokensOf } from '../apis/outcome';
import type { Bill } from './bill';
import { type Draft, isWhole, type Line } from './draft';
import { onlyAppends } from './prefixes';
import { longestLifetimeOf, type Overlap, Senders } from './senders';

// What a request paid again is measured here from the text alone, with no idea of causes, so that a fault which no
// change foresees is still seen. It is the most that the request shares with ONE earlier request, less what it read.
// One request, since a read comes from one entry: that leaves out passages which retrieval brings back by chance.

/** Text that a request had in common with an earlier one, and did not read. */
export interface Repeat {
  readonly tokens: number;
  readonly source: Draft | undefined;
  /** Some of that text from past the end of the read, where the log has it. */
  readonly text: string | undefined;
}

/** For each draft that is no break. A break has its own loss. */
export function repeatsIn(drafts: readonly Draft[], bill: Bill): (Repeat | undefined)[] {
  const senders = new Senders();
  return drafts.map((draft, index) => {
    const { request } = draft;
    const isPredecessorUnsampled = request.previous !== undefined && draft.previous === undefined;
    const overlap =
      !isWhole(request) || isPredecessorUnsampled ? undefined : senders.add(draft, drafts[draft.previous ?? -1]);
    if (request.break || isPredecessorUnsampled || request.usage?.passes === 'not-itemised') return undefined;

    const { read: replayed = 0, whole = 0, writer } = bill.unchanged[index] ?? {};
    const shared = Math.max(inheritedBy(draft), isWhole(request) ? sharedByText(draft, overlap) : sharedByUsage(draft));
    // Sizes are estimates. A read that is near the replay's shows that all of the replay's was read.
    const [logged, unread] = [bill.readAt(index), bill.unreadAt(index)];
    const read = unread > 0 ? logged : Math.max(logged, replayed) + (logged > 0 ? request.rules.step : 0);
    const tokens = Math.round(Math.min(Math.max(shared - read, unread), whole - logged));
    const source = overlap?.source ?? writer ?? drafts[draft.previous ?? -1];
    return tokens > 0
      ? { tokens, source, text: overlap && textAfter(read / request.tokensPerByte, overlap) }
      : undefined;
  });
}

/** The first lines of the run that come after so many bytes of the prompt. */
function textAfter(bytes: number, { run, runStart }: Overlap): string | undefined {
  let end = runStart;
  const lines = run.filter((unit): unit is Line => (end += unit.size) - unit.size >= bytes && 'text' in unit);
  return (
    lines
      .slice(0, 3)
      .map(({ text }) => text.trim())
      .join(' ') || undefined
  );
}

/** A fork's first request goes on from its parent's last, which is in another log. */
function inheritedBy({ request: { previous, measured, exchange } }: Draft): number {
  return measured && !previous ? (exchange.inheritedTokens ?? 0) : 0;
}

/** By the sizes, but no more than the usage of the earlier request says that it had. */
function sharedByText({ request }: Draft, overlap: Overlap | undefined): number {
  const { measured } = overlap?.source.request ?? {};
  const most = measured && overlap?.source.request === request.previous ? promptTokensOf(measured) : Infinity;
  return Math.min(most, (overlap?.bytes ?? 0) * request.tokensPerByte);
}

/** Where the log lacks the prompt, the counts tell how much of it came from the predecessor. */
function sharedByUsage({ request, time }: Draft): number {
  const { previous, measured } = request;
  if (!measured || !previous) return 0;
  const isWithinLifetime = (time ?? 0) - (previous.exchange.time ?? Infinity) <= longestLifetimeOf(request);
  if (!previous.measured || previous.measured.passes || !isWithinLifetime || !onlyAppends(request, previous)) return 0;
  const tokens = promptTokensOf(firstPassOf(previous.measured));
  return tokens < request.rules.minimumTokens ? 0 : tokens - (measured.cacheRead > 0 ? request.rules.slack : 0);
}
