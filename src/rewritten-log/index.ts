import type { Request } from '../analysis/model';
import { writeNewFile } from '../log/new-file';
import { PrivateCopy } from '../log/private-copy';
import { changesUpTo, whyNoStep } from '../present/fix-preview';
import { whyNoRequests } from '../present/words/faults';
import type { RewritingOutcome } from '../present/words/rewritten-log';
import type { CustomPrices } from '../providers/custom-prices';
import { PriceList } from '../providers/rates';
import { copyOfLog } from '../reading/copy';
import type { Log } from '../reading/log';
import type { OnProgress } from '../reading/progress';
import { workOn } from '../replay/drafting/sample';
import { BodyWriter } from '../replay/rewrite';
import { changerFor, requestsAt } from '../replay/rewriting';
import { recordOf } from './record';

/** The drafts of one application are in memory together. In the units of `workOn`: blocks, and lines of text. */
const MAX_WORK = 2_000_000;
const ONLY_ITS_OWNER = 0o600;

export interface RewritingOptions {
  prices: CustomPrices;
  /** The number of the last step to take. Without it, the whole plan is taken. */
  lastStep?: number;
  onProgress?: OnProgress;
}

/** Writes every request of a log as it would be sent after the plan. `out` exists only if it is done. */
export function rewriteLog(path: string, out: string, options: RewritingOptions): Promise<RewritingOutcome> {
  return copyOfLog(path, out, (log) => writeRequests(log, out, options), options.onProgress);
}

/** A trace retells a prompt in a shape that no host takes. */
const isSendable = ({ outline, exchange }: Request): boolean => outline !== undefined && !exchange.normalised;

/** Where a rewritten request waits in the temporary file, and when it is sent. */
interface Waiting {
  start: number;
  length: number;
  time: number | undefined;
}

async function writeRequests(log: Log, out: string, options: RewritingOptions): Promise<RewritingOutcome> {
  const { prices, lastStep, onProgress } = options;
  const reading = log.reading(new PriceList(prices), false);
  const reason = whyNoRequests(reading) ?? whyNoStep(reading, lastStep);
  if (reason) return { kind: 'no-requests', reason };
  const requests = reading.requests.filter(isSendable);
  if (requests.length === 0) return { kind: 'no-prompts' };

  const plans = changesUpTo(reading, lastStep);
  for (const { logLines } of plans.keys()) {
    const work = requestsAt(logLines, reading).reduce((sum, request) => sum + workOn(request), 0);
    if (work > MAX_WORK)
      return { kind: 'too-large', requests: logLines.length, fitting: Math.floor((logLines.length * MAX_WORK) / work) };
  }

  log.onProgress = () => onProgress?.('writing');
  const counts = { changed: 0, masked: 0 };
  const lineOf = (...args: Parameters<typeof recordOf>): Buffer => {
    const { line, isMasked } = recordOf(...args);
    if (isMasked) counts.masked++;
    return line;
  };
  // The applications' requests are mixed in time, so each one's are put aside until all are rewritten.
  const aside = new PrivateCopy();
  const waiting = new Map<Request, Waiting>();
  try {
    let start = 0;
    for (const [application, changes] of plans) {
      const changer = changerFor(application, 'all', reading, reading.promptOf);
      const writer = new BodyWriter(reading.promptOf);
      for (const [index, draft] of changer.draftsWith(changes).entries()) {
        if (!isSendable(draft.request) || draft === changer.traffic.drafts[index]) continue;
        const line = lineOf(draft, writer.bodyOf(draft));
        aside.append(line);
        waiting.set(draft.request, { start, length: line.length, time: draft.time });
        start += line.length;
      }
    }
    counts.changed = waiting.size;

    const timeOf = (request: Request): number | undefined => (waiting.get(request) ?? request.exchange).time;
    const lines = function* (): Generator<Buffer> {
      for (const request of inOrderOf(requests, timeOf)) {
        const rewritten = waiting.get(request);
        yield rewritten
          ? aside.read(rewritten.start, rewritten.length)
          : lineOf({ request, time: timeOf(request), hostFrom: request }, reading.promptOf(request).body);
      }
    };
    await writeNewFile(out, lines(), ONLY_ITS_OWNER);
  } finally {
    aside.close();
  }
  return {
    kind: 'done',
    requests: requests.length,
    ...counts,
    withoutPrompt: reading.requests.length - requests.length,
    wasMasked: requests.some(({ exchange }) => exchange.masked),
    badLines: reading.problemCount,
  };
}

/** A request with no time stays behind the one before it. */
function inOrderOf(requests: readonly Request[], timeOf: (request: Request) => number | undefined): Request[] {
  let latest = 0;
  const timed = requests.map((request) => ({ request, time: (latest = timeOf(request) ?? latest) }));
  return timed.sort((a, b) => a.time - b.time).map(({ request }) => request);
}
