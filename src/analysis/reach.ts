import { DAY, HOUR, MINUTE } from '../log/durations';
import { MIN_REQUESTS } from './findings/habit';
import type { Circumstance, Finding, Request } from './model';

/** How far a run went, or how far one has to go before a finding can show. */
export interface Reach {
  /** Within one conversation. */
  requests: number;
  turns: number;
  /** The longest pause before a request, in milliseconds. */
  pause: number;
  /** The longest of a minute, an hour and a day that ended between a request and its predecessor, or 0. */
  clockStep: number;
  /** Requests that read from the cache, or would by the rules. */
  reads: number;
  /** Requests whose usage shows a read. */
  measuredReads: number;
  /** In the whole run. */
  calls: number;
}

const NO_REACH: Reach = { requests: 0, turns: 0, pause: 0, clockStep: 0, reads: 0, measuredReads: 0, calls: 0 };
const FIELDS = Object.keys(NO_REACH) as (keyof Reach)[];
const TIME_OR_DATE = /\d:\d\d|\d[-/.]\d\d?[-/.]\d|day$|^[AP]M$|星期|周/;

function combined(reaches: readonly Reach[], pick: (a: number, b: number) => number): Reach {
  const [first = NO_REACH] = reaches;
  const result = { ...first };
  for (const reach of reaches) for (const field of FIELDS) result[field] = pick(result[field], reach[field]);
  return result;
}

/** Where each request stands in its conversation. */
export class Reaches {
  private readonly byRequest = new Map<Request, Reach>();

  constructor(private readonly requests: readonly Request[]) {
    for (const request of requests) {
      const { previous, line, turnLine, idle = 0 } = request;
      const before = (previous && this.byRequest.get(previous)) ?? NO_REACH;
      const turns = before.turns + (turnLine === line || !previous ? 1 : 0);
      this.byRequest.set(request, {
        ...NO_REACH,
        requests: before.requests + 1,
        turns,
        pause: idle,
        clockStep: clockStepAt(request),
      });
    }
  }

  /** Counts only the requests that could be judged, by their usage or by their whole prompts. */
  ofRun(): Reach {
    const judged = this.requests.filter(
      ({ failed, measured, outline }) => !failed && (measured ?? outline?.cut === false),
    );
    return {
      ...combined(
        judged.map((request) => this.at(request)),
        Math.max,
      ),
      reads: judged.filter(({ usage }) => usage?.cacheRead).length,
      measuredReads: judged.filter(({ measured }) => measured?.cacheRead).length,
      calls: judged.length,
    };
  }

  /** The least that it took in this run for the finding to show. */
  neededFor(finding: Finding): Reach {
    const measuredReads = showsOnlyInUsage(finding) ? 1 : 0;
    if (finding.kind === 'habit') {
      // A habit is cured when the cache is read, and a stalled breakpoint shows only as a conversation grows.
      const requests = finding.cause === 'stalled-breakpoint' ? MIN_REQUESTS : 0;
      return {
        ...NO_REACH,
        reads: 1,
        measuredReads,
        requests,
        calls: finding.cause === 'never-read' ? MIN_REQUESTS : 0,
      };
    }
    const least = combined(
      finding.requests.map((request) => this.at(request)),
      Math.min,
    );
    const isClock = TIME_OR_DATE.test(finding.example.divergence?.values?.[1] ?? '');
    return {
      ...least,
      measuredReads,
      pause: finding.cause === 'expired' ? least.pause : 0,
      clockStep: isClock ? least.clockStep : 0,
    };
  }

  private at(request: Request): Reach {
    return this.byRequest.get(request) ?? NO_REACH;
  }
}

/** With these circumstances, as with a divergence, the prompts and their times are enough to predict a break. */
const PREDICTABLE: readonly Circumstance['kind'][] = [
  'expired',
  'lookback',
  'breakpoints-gone',
  'breakpoint-moved-back',
];

function showsOnlyInUsage(finding: Finding): boolean {
  if (finding.kind !== 'breaks') return finding.cause === 'never-cached';
  const { circumstance, cause } = finding.example.request.break;
  return circumstance ? !PREDICTABLE.includes(circumstance.kind) : cause === 'unexplained';
}

function clockStepAt({ exchange: { time }, previous }: Request): number {
  const before = previous?.exchange.time;
  if (time === undefined || before === undefined) return 0;
  const zone = new Date(time).getTimezoneOffset() * MINUTE;
  return (
    [DAY, HOUR, MINUTE].find((step) => Math.floor((time - zone) / step) !== Math.floor((before - zone) / step)) ?? 0
  );
}

/** The first way in which a run fell short of what a finding needs. */
export function shortOf(run: Reach, needed: Reach): keyof Reach | undefined {
  return (['turns', 'requests', 'pause', 'clockStep', 'calls', 'reads', 'measuredReads'] as const).find(
    (field) => run[field] < needed[field],
  );
}
