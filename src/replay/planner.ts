import { WORTHWHILE_SHARE } from '../analysis/minor';
import type { Analysis, PromptSource, Request } from '../analysis/model';
import { promptTokensOf } from '../apis/outcome';
import { lossOn } from '../providers/cost';
import { groupBy } from '../util/maps';
import { ApplicationPlan, type Trial } from './application-plan';
import { applicationsIn } from './applications';
import { Bill, type Unit } from './bill';
import { CHANGES, namesIn, signatureOf } from './changes';
import { learnPieces } from './pieces/sample';
import { type Gain, type Plan, savingOf, type Step } from './plan';
import { type Sent, sentIn } from './sent';
import { isShown, threadsOf } from './threads';

/** A step that cures no break has to save this share of the bill. */
const MIN_SHARE = 0.02;
/** What a step has to save, in tokens of plain input: if it cures a break, if several threads gain, and otherwise. */
const MIN_TOKENS = { curing: 300, repeated: 2000, once: 6000 };
/** Fewer threads than this may only be waiting for the requests that would read what they wrote. */
const MIN_THREADS_TO_STOP_WRITING = 3;

/** Works out the plan of a log. It yields often, so that the work can be spread out. */
export function* planFor(analysis: Analysis, promptOf: PromptSource): Generator<void, Plan> {
  const requests = analysis.requests.filter(({ failed }) => !failed);
  const unit = unitFor(requests);
  const threads = threadsOf(requests);
  const learnt = yield* learnPieces(threads, promptOf);
  const applications: ApplicationPlan[] = [];
  for (const members of applicationsIn(threads, learnt)) {
    const application = new ApplicationPlan(
      members,
      learnt,
      analysis.findings,
      new Bill(sentIn(members, learnt), unit),
    );
    applications.push(application);
    yield;
    yield* application.search(requests.length);
  }
  const promptCostOf = (some: readonly ApplicationPlan[]): number => some.reduce((sum, { bill }) => sum + bill.cost, 0);
  const cost = unit === 'dollars' ? (analysis.totals.cost ?? 0) : promptCostOf(applications);
  const disagrees = promptCostOf(applications.filter((one) => one.disagrees)) > promptCostOf(applications) / 2;
  const basis = !requests.some(isShown) ? 'no-prompts' : disagrees ? 'disagrees' : 'replayed';
  const planned = basis === 'replayed' ? applications : [];

  const chosen = yield* worthwhileSteps(planned, cost);

  const cold = planned.flatMap((application) => application.cold() ?? []);
  for (const application of cold) yield* application.search(requests.length);
  const inEmptyCache = yield* worthwhileSteps(cold, cost + promptCostOf(cold));
  const taken = new Set(chosen.steps.flatMap(({ changes }) => namesIn(changes)));
  const isLatent = ({ changes, findings }: Step): boolean =>
    findings.length === 0 && namesIn(changes).every((name) => CHANGES[name].failsCheck && !taken.has(name));
  return {
    unit,
    cost,
    basis,
    ...chosen,
    latentSteps: inEmptyCache.steps.filter(isLatent),
    unread: applications.flatMap(({ bill }) => unreadIn(bill)),
    savingByTheHour: unit === 'dollars' ? savingByTheHour(applications) : undefined,
  };
}

/** Dollars, unless a part of the prompts that could matter has no price. */
function unitFor(requests: readonly Request[]): Unit {
  const tokensOf = (some: readonly Request[]): number =>
    some.reduce(
      (sum, { usage, outline, tokensPerByte }) =>
        sum + (usage ? promptTokensOf(usage) : (outline?.size ?? 0) * tokensPerByte),
      0,
    );
  return tokensOf(requests.filter(({ rates }) => !rates)) > tokensOf(requests) * WORTHWHILE_SHARE
    ? 'tokens'
    : 'dollars';
}

type Chosen = Pick<Plan, 'steps' | 'notWorthFixing'>;

/** Steps that cure no break are advised only if the plan as a whole saves a worthwhile share of the bill. */
function* worthwhileSteps(applications: readonly ApplicationPlan[], cost: number): Generator<void, Chosen> {
  const chosen = yield* stepsOf(applications, cost * MIN_SHARE);
  const isSmall = savingOf(chosen) < cost * WORTHWHILE_SHARE;
  return isSmall && chosen.steps.some(({ findings }) => findings.length === 0)
    ? yield* stepsOf(applications, Infinity)
    : chosen;
}

/** Takes the best of the applications' next steps, again and again. The same step in several applications is one. */
function* stepsOf(applications: readonly ApplicationPlan[], least: number): Generator<void, Chosen> {
  const steps: Step[] = [];
  const raising = new Set<string>();
  for (const application of applications) application.start();
  for (;;) {
    const trials: Trial[] = [];
    for (const application of applications) {
      for (let trial; (trial = application.next()); application.decide(false)) {
        if (trial.step.saving > trial.doubt) {
          trials.push(trial);
          break;
        }
        const isUsualFix = !trial.step.changes.markShared && !trial.step.changes.markHistory;
        if (isUsualFix && trial.doubt - trial.step.saving >= application.bill.valueOf(MIN_TOKENS.curing))
          for (const { key } of application.findingsFor(trial.step.changes)) raising.add(key);
      }
      yield;
    }
    const sameSteps = groupBy(trials, ({ step }) => instructionsOf(step));
    const [best] = [...sameSteps.values()]
      .map((same) => ({ same, step: merged(same) }))
      .sort((a, b) => b.step.saving - a.step.saving);
    if (!best) break;
    const isTaken = isWorthwhile(best.step, best.same, least);
    if (isTaken) steps.push(best.step);
    for (const { application } of best.same) application.decide(isTaken);
  }
  const cured = new Set(steps.flatMap(({ findings }) => findings));
  return { steps, notWorthFixing: [...raising].filter((key) => !cured.has(key)) };
}

/** Equal for steps that one piece of advice describes. */
function instructionsOf({ changes, moved, marks }: Step): string {
  return JSON.stringify([
    signatureOf(changes),
    moved.map(({ label, line, segment, goesTo }) => [label ?? line, segment, goesTo]),
    changes.markShared && marks.map(({ segment, blocks }) => [segment, blocks]),
  ]);
}

function merged(trials: readonly [Trial, ...Trial[]]): Step {
  const steps = trials.map(({ step }) => step).sort((a, b) => b.saving - a.saving);
  return {
    ...(steps[0] as Step),
    saving: steps.reduce((sum, { saving }) => sum + saving, 0),
    conversations: steps.reduce((sum, { conversations }) => sum + conversations, 0),
    gains: steps.flatMap(({ gains }) => gains),
    causes: [...new Set(steps.flatMap(({ causes }) => causes))],
    findings: [...new Set(steps.flatMap(({ findings }) => findings))],
  };
}

/** A log is a sample of what a program does, and a step must not rest on what one request happened to do. */
function isWorthwhile(
  { saving, findings, gains, changes }: Step,
  trials: readonly [Trial, ...Trial[]],
  least: number,
): boolean {
  const savesTokens = (tokens: number): boolean => saving >= trials[0].application.bill.valueOf(tokens);
  if (findings.length > 0) return savesTokens(MIN_TOKENS.curing);
  if (saving < least) return false;
  if (trials.some(({ isCertain }) => isCertain)) return true;
  const threads = trials.reduce((sum, trial) => sum + trial.threads, 0);
  const readers = gains.filter(({ tokens }) => tokens > 0).length;
  if (readers === 0 && changes.lifetime !== 'five-minutes')
    return threads >= MIN_THREADS_TO_STOP_WRITING && savesTokens(MIN_TOKENS.repeated);
  return readers === 1 ? !changes.lifetime && savesTokens(MIN_TOKENS.once) : savesTokens(MIN_TOKENS.repeated);
}

function unreadIn(bill: Bill): Gain[] {
  return bill.requests.flatMap(({ request, previous }, index) => {
    const tokens = request.measured && !request.break ? bill.unreadAt(index) : 0;
    const writer = previous ?? bill.unchanged[index]?.writer;
    return tokens > 0
      ? {
          line: request.line,
          saving: lossOn(tokens, request.usage, request.rates) ?? 0,
          tokens,
          writerLine: writer?.request.line,
        }
      : [];
  });
}

function savingByTheHour(applications: readonly ApplicationPlan[]): number | undefined {
  const hasExpired = ({ request }: Sent): boolean =>
    request.break?.cause === 'expired' && request.rules.longerLifetime?.ttl === '1h';
  if (!applications.some(({ bill }) => bill.requests.some(hasExpired))) return undefined;
  return applications
    .flatMap(({ bill }) => bill.effectsOf({ lifetime: 'hour' }))
    .reduce((sum, { saving }) => sum + saving, 0);
}
