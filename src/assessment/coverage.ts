import type { LoggedItem, Story } from '../account/item';
import { CAUSE_TABLE } from '../analysis/causes/cause-table';
import type { Circumstance } from '../analysis/circumstance';
import type { Request } from '../analysis/model';
import { MINUTE } from '../util/durations';

/**
 * How much a run of an agent exercised the cache, or how much it must before a finding can show. When two runs are
 * compared, a finding counts as fixed only if the second run went far enough to have shown it.
 */
export interface Coverage {
  /** The most requests, and the most turns, in one conversation. */
  requests: number;
  turns: number;
  /** The longest pause before a request, in milliseconds. */
  pause: number;
  /** Requests that read from the cache, or would by the rules. */
  reads: number;
  /** Requests whose usage shows a read. */
  measuredReads: number;
  /** The requests of the whole run, and those of them that open a conversation. */
  calls: number;
  conversations: number;
}

const NO_COVERAGE: Coverage = {
  requests: 0,
  turns: 0,
  pause: 0,
  reads: 0,
  measuredReads: 0,
  calls: 0,
  conversations: 0,
};
const MIN_CONVERSATIONS = 2;
const MIN_REQUESTS = 3;
const LEAST_LIFETIME = 5 * MINUTE;
const FIELDS = Object.keys(NO_COVERAGE) as (keyof Coverage)[];

function combined(coverages: readonly Coverage[], choose: (a: number, b: number) => number): Coverage {
  const [first = NO_COVERAGE] = coverages;
  const result = { ...first };
  for (const coverage of coverages) for (const field of FIELDS) result[field] = choose(result[field], coverage[field]);
  return result;
}

/** Works out the coverage of some requests, and the coverage that each of their items needed. */
export class RunCoverage {
  private readonly byRequest = new Map<Request, Coverage>();

  constructor(private readonly requests: readonly Request[]) {
    for (const [index, request] of requests.entries()) {
      const { previous, line, turnLine, exchange } = request;
      const idle = request.idle ?? (exchange.time ?? 0) - (requests[index - 1]?.exchange.time ?? Infinity);
      const before = (previous && this.byRequest.get(previous)) ?? NO_COVERAGE;
      const turns = before.turns + (turnLine === line || !previous ? 1 : 0);
      this.byRequest.set(request, {
        ...NO_COVERAGE,
        requests: before.requests + 1,
        turns,
        pause: Math.max(0, idle),
      });
    }
  }

  /** Counts only the requests that could be judged, by their usage or by their whole prompts. */
  ofRun(): Coverage {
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
      conversations: judged.filter(({ previous }) => !previous).length,
    };
  }

  /** The least coverage at which the item showed in this run. */
  neededFor({ story, lines, example, step }: LoggedItem): Coverage {
    const { cause, kind, blame } = story;
    const { provenBy } = CAUSE_TABLE[cause];
    // Against a fast mock, calls that are sent at once can look like calls in a row.
    const needsUsage = provenBy === 'a-logged-read' || showsOnlyInUsage(story) || step?.changes.stagger !== undefined;
    const measuredReads = needsUsage ? 1 : 0;
    if (kind === 'habit') {
      const isBetweenConversations =
        cause !== 'fork-missed' && !this.requests.find(({ line }) => line === example.line)?.previous;
      // Only a read from the cache shows that a habit is fixed, and a stalled breakpoint shows only as a
      // conversation grows.
      return {
        ...NO_COVERAGE,
        reads: 1,
        measuredReads,
        requests: cause === 'stalled-breakpoint' ? MIN_REQUESTS : 0,
        calls: cause === 'never-read' ? MIN_REQUESTS : 0,
        conversations: isBetweenConversations ? MIN_CONVERSATIONS : 0,
        // What conversations lose between them shows only if they start as far apart.
        pause: blame === 'setup' && cause === 'never-read' ? LEAST_LIFETIME : 0,
      };
    }
    const own = new Set(lines);
    const showing = this.requests.filter(({ line, previous }) => own.has(line) && previous);
    const least = combined(
      showing.map((request) => this.at(request)),
      Math.min,
    );
    return {
      ...least,
      measuredReads,
      pause: provenBy === 'as-long-a-pause' ? least.pause : 0,
    };
  }

  private at(request: Request): Coverage {
    return this.byRequest.get(request) ?? NO_COVERAGE;
  }
}

/** With these circumstances, as with a divergence, the prompts and their times are enough to predict a break. */
const PREDICTABLE: readonly Circumstance['kind'][] = [
  'expired',
  'lookback',
  'breakpoints-gone',
  'breakpoint-moved-back',
];

function showsOnlyInUsage({ break: broke }: Story): boolean {
  const circumstance = broke?.circumstance;
  return circumstance !== undefined && !PREDICTABLE.includes(circumstance.kind);
}

/** The first measure by which a run has less coverage than a finding needs. */
export function firstLackOf(run: Coverage, needed: Coverage): keyof Coverage | undefined {
  return (['turns', 'requests', 'pause', 'calls', 'conversations', 'reads', 'measuredReads'] as const).find(
    (field) => run[field] < needed[field],
  );
}
