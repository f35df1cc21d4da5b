import { lacksBreakpoints } from '../analysis/breakpoints';
import { type Blame, CAUSE_TABLE } from '../analysis/causes/cause-table';
import type { Differ } from '../analysis/divergences/differ';
import { findingKey, keyOfDivergence } from '../analysis/findings/key';
import { patternOf } from '../analysis/findings/patterns';
import { WORTHWHILE_SHARE } from '../analysis/minor';
import type { Analysis, Divergence, Example, Finding, Request } from '../analysis/model';
import { sumKnown } from '../providers/cost';
import type { Unit } from '../replay/bill';
import { actionsOf, CHANGES, namesIn } from '../replay/changes';
import type { ApplicationPlan, Step } from '../replay/plan';
import { SETTING_KEY, withSettingDecided } from './agent-setting';
import type { Claim, Claims } from './claims';
import type { Evidence, Item, LoggedItem, Share, Standing, Story } from './item';
import { type BillSize, billSizeOf, byLoss, isLarge, sumOfLosses } from './loss';
import { type Circumstances, type Fate, standingOfFinding, standingOfRepeats } from './standing';
import { evidenceOf, setupOf, storyOfFinding, storyOfHabit } from './story';

/** What sets one item apart from another. The rest follows from its claims. */
type Particulars = Standing &
  Pick<Item, 'key' | 'evidence' | 'story'> &
  Partial<Pick<Item, 'step' | 'saving' | 'savingIfLonger' | 'isMinor'>> & {
    /** Tells it from the other items of its application. */
    name: string;
    application: ApplicationPlan | undefined;
    example: Pick<Example, 'earlier' | 'request'>;
    gains?: ReadonlyMap<number, number>;
    /** Requests that show it, although they have no loss of their own in it. */
    witnesses?: readonly Request[];
  };

/** Where the cause alone would lay a repeat on the provider. */
const BLAMES: Partial<Record<Standing['reason'], Blame>> = { unexplained: 'not-visible', agent: 'prompts' };

/** Makes the items of one log. */
export class ItemMaker {
  private readonly bill: BillSize;

  constructor(
    private readonly analysis: Analysis,
    private readonly claims: Claims,
    private readonly unit: Unit,
    private readonly differ: Differ,
    private readonly agent: string | undefined,
  ) {
    this.bill = billSizeOf(analysis.totals);
  }

  /** Nothing, if the log has been cut short since the plan was made. */
  ofStep(step: Step, application: ApplicationPlan, claims: readonly Claim[]): LoggedItem[] {
    const shown = this.claims.requestAt(step.exampleLine);
    if (!shown) return [];
    const { changes, details, exampleLine, gains } = step;
    const isLatent = application.latentSteps.includes(step);
    const isOwn = (request: Request): boolean => this.claims.applicationOf(request) === application;
    const findings = this.analysis.findings.filter(
      (finding) => step.findings.includes(finding.key) || claims.some((claim) => claim.finding === finding),
    );

    // What it saves on requests that are no break has a name of its own, if that is worth one.
    const readers = [...gains].flatMap(([line, gain]) => (gain > 0 && this.claims.requestAt(line)) || []);
    const unbroken = readers.filter((request) => !request.break);
    const isWorthAName =
      (sumKnown(unbroken, ({ line }) => gains.get(line)) ?? 0) >= WORTHWHILE_SHARE * application.promptCost;
    const repeats = claims.filter(({ finding }) => !finding);
    const habit = findings.length === 0 || isWorthAName ? this.habitOf(step, unbroken, repeats, shown) : undefined;

    const isCure = ({ key }: Finding): boolean => step.findings.includes(key);
    const finding = habit && actionsOf(changes).join() === 'mark' ? undefined : (findings.find(isCure) ?? findings[0]);
    const costliest = claims.filter((claim) => claim.finding === finding).sort((a, b) => byLoss(a.loss, b.loss))[0];
    const lead = finding ? caseOf(finding, costliest) : (habit as NonNullable<typeof habit>);
    const story = isLatent ? { ...lead.story, because: 'read-from-elsewhere' as const } : lead.story;
    return [
      this.item(claims, {
        ...lead,
        story,
        status: 'fix',
        reason: isLatent ? 'fault' : 'step',
        name: namesIn(changes).join('+'),
        application,
        evidence: [...findings.map(evidenceOf), ...(habit ? [habitEvidence(habit.key, habit.story)] : [])],
        step: {
          changes,
          details,
          exampleLine,
          place: [...application.steps, ...application.latentSteps].indexOf(step),
        },
        saving: isLatent ? undefined : step.saving,
        gains: isLatent ? undefined : gains,
        witnesses: [
          ...findings.flatMap(({ requests }) => requests).filter(isOwn),
          ...(habit ? [shown, ...unbroken] : []),
        ],
      }),
    ];
  }

  /** `gains` are what the longer lifetime saves on each request, and `claims` the expiries that it prevents. */
  ofSetting(claims: readonly Claim[], gains: ReadonlyMap<number, number>): LoggedItem | undefined {
    const [costliest] = claims.toSorted((a, b) => byLoss(a.loss, b.loss));
    const request = costliest?.request ?? this.claims.requestAt([...gains.keys()][0]);
    if (!request) return undefined;
    const lead = costliest?.finding && caseOf(costliest.finding, costliest);
    const item = this.item(claims, {
      story: storyOfHabit('expired', undefined),
      example: { earlier: request, request },
      ...lead,
      status: 'accepted',
      reason: 'pause',
      key: SETTING_KEY,
      name: SETTING_KEY,
      application: undefined,
      evidence: costliest?.finding ? [evidenceOf(costliest.finding)] : [],
      savingIfLonger: sumKnown([...gains.values()], (gain) => gain),
      gains,
    });
    return withSettingDecided(item);
  }

  /** With no claims, for a finding that has lost nothing yet. */
  ofFinding(finding: Finding, claims: readonly Claim[]): LoggedItem {
    const [costliest] = claims.toSorted((a, b) => byLoss(a.loss, b.loss));
    const lead = caseOf(finding, costliest);
    const requests = costliest ? claims.map(({ request }) => request) : finding.requests;
    const known = this.circumstancesOf(
      claims,
      lead.example.request,
      finding.blame === 'provider' ? finding.requests : [],
    );
    const standing = standingOfFinding(finding, requests, known);
    const gains = finding.cause === 'expired' && !this.agent ? known.application?.gainsIfLonger : undefined;
    return this.item(claims, {
      ...lead,
      ...standing,
      story: {
        ...lead.story,
        pattern: known.pattern,
        turns: requests.length === finding.requests.length ? lead.story.turns : undefined,
      },
      name: `${finding.key}${finding.isMinor && finding.blame !== 'prompts' ? '-small' : ''}`,
      application: known.application,
      evidence: [evidenceOf(finding)],
      savingIfLonger: gains && sumKnown([...gains.values()], (gain) => gain),
      isMinor: finding.isMinor || (standing.reason === 'provider' && !known.isLarge),
      witnesses: requests,
    });
  }

  ofRepeats(fate: Fate, claims: readonly [Claim, ...Claim[]]): LoggedItem {
    const requests = claims.map(({ request }) => request) as [Request];
    const known = this.circumstancesOf(
      claims,
      requests[0],
      fate === 'unread' || requests[0].rules.remedies.some(({ kind }) => kind === 'other-api') ? requests : [],
    );
    const { model } = requests[0].exchange;
    const neverReads = !this.analysis.requests.some(
      (other) => other.exchange.model === model && other.measured?.cacheRead,
    );
    const { cause, ...standing } = standingOfRepeats(fate, requests, known, neverReads);
    const { example, divergence, quote } = this.repeatCase(claims, requests[0]);
    const blame = BLAMES[standing.reason] ?? CAUSE_TABLE[cause].blame;
    const story = storyOfHabit(cause, fate === 'unread' ? undefined : divergence, {
      pattern: known.pattern,
      quote,
      blame,
    });
    const key = cause === 'never-cached' || cause === 'fork-missed' ? findingKey(cause) : findingKey(cause, fate);
    return this.item(claims, {
      ...standing,
      key,
      name: fate,
      application: known.application,
      story,
      example,
      evidence: [habitEvidence(key, story)],
      savingIfLonger: undefined,
      isMinor: standing.status !== 'fix' && !known.isLarge,
    });
  }

  private circumstancesOf(claims: readonly Claim[], example: Request, misses: readonly Request[]): Circumstances {
    return {
      agent: this.agent,
      application: this.claims.applicationOf(example),
      pattern: misses.length > 0 ? patternOf(misses, this.analysis.requests) : undefined,
      isLarge: isLarge(sumOfLosses(claims.map(({ loss }) => loss)), this.bill),
    };
  }

  private habitOf({ changes }: Step, readers: readonly Request[], claims: readonly Claim[], shown: Request): Case {
    const isMostly = (holds: (request: Request) => unknown): boolean =>
      readers.filter(holds).length * 2 > readers.length;
    const cause = isMostly(lacksBreakpoints)
      ? 'no-breakpoints'
      : changes.markHistory && changes.markHistory !== 'none' && isMostly(({ previous }) => previous)
        ? 'stalled-breakpoint'
        : 'never-read';
    const openers = claims.filter(({ request }) => !request.previous);
    const { example, divergence } = this.repeatCase(openers.length > 0 ? openers : claims, shown);
    const isAboutText = actionsOf(changes).some((action) => action !== 'lifetime' && action !== 'stagger');
    const parting = isAboutText && !example.request.previous ? divergence : undefined;
    const subject = cause !== 'never-read' ? undefined : parting ? keyOfDivergence(parting) : actionsOf(changes).join();
    const blame = namesIn(changes).some((name) => CHANGES[name].failsCheck) ? 'prompts' : 'setup';
    return { key: findingKey(cause, subject), story: storyOfHabit(cause, parting, { blame }), example };
  }

  /** The first of these repeats whose source is known. It stays the same while the log grows. */
  private repeatCase(
    claims: readonly Claim[],
    otherwise: Request,
  ): { example: Case['example']; divergence: Divergence | undefined; quote: string | undefined } {
    const { request = otherwise, loss, quote } = claims.find((claim) => claim.loss.sourceLine !== undefined) ?? {};
    const earlier = this.claims.requestAt(loss?.sourceLine) ?? request.previous ?? request;
    const hasTwoPrompts = earlier !== request && earlier.outline && request.outline;
    const [divergence] = hasTwoPrompts ? this.differ.divergences(earlier, request, Infinity) : [];
    return { example: { earlier, request }, divergence, quote };
  }

  private item(claims: readonly Claim[], particulars: Particulars): LoggedItem {
    const { name, application, example, gains, witnesses = [], ...fields } = particulars;
    const shares = new Map<number, Share>();
    for (const [line, saving] of gains ?? []) shares.set(line, { line, loss: undefined, saving });
    for (const { request, loss } of claims)
      shares.set(request.line, { line: request.line, loss, saving: gains?.get(request.line) });
    const lines = new Set([...claims.map(({ request }) => request), ...witnesses].map(({ line }) => line));
    return {
      step: undefined,
      saving: undefined,
      savingIfLonger: undefined,
      isMinor: false,
      ...fields,
      id: `${name}@${this.agent ? 0 : (application?.logLines[0] ?? 0)}`,
      application: this.agent ? undefined : application?.name,
      setup: setupOf(example.request, this.agent),
      unit: this.unit,
      loss: sumOfLosses(claims.map(({ loss }) => loss)),
      count: lines.size,
      example: { line: example.request.line, earlierLine: example.earlier.line },
      shares: [...shares.values()],
      lines: [...lines].sort((a, b) => a - b),
    };
  }
}

type Case = Pick<Particulars, 'key' | 'story' | 'example'>;

/** A finding, as this break of it shows it, or else as its own example does. */
function caseOf(finding: Finding, claim: Claim | undefined): Case {
  const { request } = claim ?? finding.example;
  const earlier = claim?.request.previous ?? finding.example.earlier;
  return { key: finding.key, story: storyOfFinding(finding, request), example: { earlier, request } };
}

const habitEvidence = (key: string, { cause }: Story): Evidence => ({ key, cause, isOfCompaction: false });
