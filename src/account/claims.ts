import type { Analysis, BreakFinding, Finding, Request } from '../analysis/model';
import { lossOn } from '../providers/cost';
import type { ApplicationPlan, PaidAgain, Plan, Step } from '../replay/plan';
import type { Share } from './item';

/** One request's loss, before it is part of an item. */
export interface Claim {
  readonly request: Request;
  readonly loss: NonNullable<Share['loss']>;
  readonly quote: string | undefined;
  readonly application: ApplicationPlan | undefined;
  /** Undefined if the request is no break. */
  readonly finding: BreakFinding | undefined;
  readonly fate: PaidAgain['fate'];
}

/** Looks up a log's requests, and what its plan says of them. The plan of a growing log can be a few requests behind. */
export class Claims {
  /** Each request that paid for something again, once. */
  readonly all: Claim[] = [];
  private readonly requests = new Map<number | undefined, Request>();
  private readonly applications = new Map<number, ApplicationPlan>();

  constructor({ requests, findings }: Analysis, plan: Plan | undefined) {
    for (const request of requests) this.requests.set(request.line, request);
    const paidAgain = new Map<number, PaidAgain>();
    for (const application of plan?.applications ?? []) {
      for (const line of application.logLines) this.applications.set(line, application);
      for (const one of application.paidAgain) paidAgain.set(one.line, one);
    }
    const findingOf = new Map<Request, BreakFinding>();
    for (const finding of findings)
      if (finding.kind === 'breaks') for (const request of finding.broken) findingOf.set(request, finding);

    for (const request of requests) {
      const [planned, finding] = [paidAgain.get(request.line), findingOf.get(request)];
      if (!finding && !planned) continue;
      const application = this.applicationOf(request);
      // A step that cures a fault of the prompts takes all its breaks, also those that it only makes smaller.
      const curing = finding?.blame === 'prompts' ? this.stepCuring(finding, application) : undefined;
      const fate = typeof planned?.fate === 'object' ? planned.fate : (curing ?? planned?.fate ?? 'unknown');
      this.all.push({ request, loss: lossOf(request, planned), quote: planned?.quote, application, finding, fate });
    }
  }

  requestAt(line: number | undefined): Request | undefined {
    return this.requests.get(line);
  }

  applicationOf({ line, conversationLine }: Request): ApplicationPlan | undefined {
    return this.applications.get(line) ?? this.applications.get(conversationLine);
  }

  stepCuring({ key }: Finding, application: ApplicationPlan | undefined): Step | undefined {
    return application?.steps.find(({ findings }) => findings.includes(key));
  }
}

function lossOf({ break: broke, previous, usage, rates }: Request, planned: PaidAgain | undefined): Claim['loss'] {
  if (broke) {
    const { wasted, lostTokens, estimated } = broke;
    return { wasted, lostTokens, estimated, isBreak: true, sourceLine: previous?.line };
  }
  const { tokens, sourceLine } = planned ?? {};
  return { wasted: lossOn(tokens, usage, rates), lostTokens: tokens, estimated: true, isBreak: false, sourceLine };
}
