import { type BreakStory, type Item, withoutRequests } from '../account/item';
import { hasOutlook } from '../account/list';
import { breakStoryOf } from '../account/story';
import { type Contexts, contextsOf } from '../carried/contexts';
import { projectAround } from '../formats/find-logs';
import { fileFaultOf } from '../log/faults';
import type { PriceList } from '../providers/rates';
import type { Log } from '../reading/log';
import { emptinessOf, type Reading } from '../reading/reading';
import { withLog } from '../reading/with-log';
import { masked } from '../secrets/outgoing';
import { MINUTE } from '../util/durations';
import { type Doubt, doubtAbout } from './doubts';
import type { Skipped } from './overview';
import { type CountedRequest, countedRequestsIn, itemsToCount } from './tally';

export interface DigestBreak extends BreakStory {
  /** Within a turn it was the agent that waited, and not the user who was away. */
  isWithinTurn: boolean;
}

/** All that the overview needs of one log, as plain data that can be stored and sent between threads. */
export interface Digest {
  kind: 'read';
  agent: string;
  /** It is the session file of an agent that the user did not write. */
  isFromKnownAgent: boolean;
  /** Its rows say so, which tells even where its parent is not among the logs. */
  isSubAgent: boolean;
  title: string | undefined;
  project: string | undefined;
  badLines: number;
  doubt: Doubt | undefined;
  requests: CountedRequest[];
  contexts: Contexts;
  items: Item[];
  /** Its plan gives dollars. */
  hasPlan: boolean;
  /** By line. */
  breaks: Record<number, DigestBreak>;
}

export type Digested = (Digest | { kind: 'skipped'; why: Skipped['why'] }) & {
  /** Whether it holds for as long as the file stays the same. A lock or a half-written line can pass. */
  isLasting: boolean;
};

export async function digestLog(path: string, prices: PriceList): Promise<Digested> {
  try {
    return await withLog(path, (log) => digestWhole(log, prices));
  } catch (error) {
    const fault = fileFaultOf(error);
    if (!fault) throw error;
    return { kind: 'skipped', why: { kind: 'file', fault }, isLasting: false };
  }
}

function digestWhole(log: Log, prices: PriceList): Digested {
  const isStillWritten = Date.now() - (log.source.modified ?? 0) < MINUTE;
  const reading = log.reading(prices, isStillWritten);
  const isLasting = !reading.isHalfWritten && !reading.problems.some(({ file }) => file);
  // A session in which nothing was asked is in good order.
  const why = reading.description && reading.problemCount === 0 ? undefined : emptinessOf(reading);
  return why ? { kind: 'skipped', why, isLasting } : { ...masked(digestOf(reading, log.source.path)), isLasting };
}

function digestOf(reading: Reading, path: string): Digest {
  const { description, requests, plan, formats } = reading;
  return {
    kind: 'read',
    agent: description?.agent ?? formats.join(', '),
    isFromKnownAgent: description !== undefined,
    isSubAgent: description?.isSubAgent === true,
    title: description ? description.title : requests.find(({ outline }) => outline?.ask)?.outline?.ask,
    project: description?.project ?? projectAround(path),
    badLines: reading.problemCount,
    doubt: doubtAbout(reading),
    requests: countedRequestsIn(reading),
    contexts: contextsOf(requests),
    items: itemsToCount(reading).map(withoutRequests),
    hasPlan: plan?.unit === 'dollars' && hasOutlook(reading),
    breaks: Object.fromEntries(
      reading.broken.map(({ line, turnLine, break: broke }) => [
        line,
        { ...breakStoryOf(broke), isWithinTurn: turnLine !== line },
      ]),
    ),
  };
}
