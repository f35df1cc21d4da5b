import { WORTHWHILE_SHARE } from '../analysis/minor';
import type { Analysis, PromptSource, Request } from '../analysis/model';
import { promptTokensOf } from '../apis/outcome';
import { sumKnown } from '../providers/cost';
import { Bill, isEstimatedOpening, type Shares, type Unit } from './bill';
import { CHANGE_NAMES, Changer, CHANGES, type Changes, namesIn } from './changes';
import type { Traffic } from './changes/change';
import { type Draft, FIXED, isSparse, startBlocksOf } from './draft';
import { type Application, applicationsIn } from './drafting/applications';
import { hostBehaviourOf } from './host';
import { paidAgainIn } from './paid-again';
import type { ApplicationName, ApplicationPlan, PaidAgain, Plan, Step } from './plan';
import { type Repeat, repeatsIn } from './repeats';
import { type Options, plainestOf, type Working } from './search';
import { type Chosen, StepChooser, type Trial } from './steps';
import { firstWordsOf } from './text-names';

/** No plan is searched for unless this share of the prompts' cost was paid again, or paid for writes that nothing read. */
const MIN_SHARE_TO_GAIN = 0.01;
/** What a write usually costs on top of plain input. */
const WRITE_PREMIUM = 0.25;
const KEYS_IN_NAME = 16;
const NOTHING_CHOSEN: Chosen = { steps: [], notWorthFixing: [] };

interface Planning {
  readonly analysis: Analysis;
  readonly unit: Unit;
  readonly isReadyMade: boolean;
}

/**
 * Works out the plan of a log. It yields often, so that the work can be spread out. The user of a ready-made agent cannot
 * change its requests, so no steps are searched for.
 */
export function* planFor(analysis: Analysis, promptOf: PromptSource, isReadyMade: boolean): Working<Plan> {
  const requests = analysis.requests.filter(({ failed }) => !failed);
  const unit = unitFor(requests);
  const applications: ApplicationPlan[] = [];
  for (const application of applicationsIn(requests, promptOf)) {
    if (application) applications.push(yield* planOfApplication(application, { analysis, unit, isReadyMade }));
    yield;
  }
  return { unit, applications };
}

/** Dollars, unless a part of the prompts that could matter has no price. */
function unitFor(requests: readonly Request[]): Unit {
  const unpriced = requests.filter(({ rates }) => !rates);
  return promptTokensIn(unpriced) > promptTokensIn(requests) * WORTHWHILE_SHARE ? 'tokens' : 'dollars';
}

const promptTokensIn = (requests: readonly Request[]): number =>
  requests.reduce(
    (sum, { usage, outline, tokensPerByte }) =>
      sum + (usage ? promptTokensOf(usage) : (outline?.size ?? 0) * tokensPerByte),
    0,
  );

function* planOfApplication(
  application: Application,
  { analysis, unit, isReadyMade }: Planning,
): Working<ApplicationPlan> {
  const { requests, drafts, standIns } = application;
  const traffic = { requests, drafts, host: hostBehaviourOf(drafts, analysis.survivedPauses) };
  const [bill, changer] = [new Bill(application, traffic.host, unit), new Changer(traffic)];
  const repeats = repeatsIn(drafts, bill);
  yield;

  const findings = analysis.findings.filter((finding) => finding.requests.some((request) => standIns.has(request)));
  const ofApplication = (unit === 'dollars' && sumKnown(requests, ({ cost }) => cost)) || bill.cost;
  const costs = { ofApplication, ofLog: unit === 'dollars' ? (analysis.totals.cost ?? 0) : 0 };
  const chooser = new StepChooser(bill, changer, findings, costs);
  const stepOf = (trial: Trial): Step => {
    const { example, details } = chooser.described(trial);
    const { changes, saving, cured, gains } = trial;
    const keys = cured.map(({ key }) => key);
    return {
      changes,
      details,
      saving,
      gains: byLine(gains, application),
      findings: keys,
      exampleLine: example.request.line,
    };
  };

  const hasGain = !isReadyMade && mayGain(bill, drafts, repeats);
  const options = hasGain ? optionsFor(traffic) : new Map();
  const chosen =
    hasGain && !bill.usageContradictsReplay ? yield* chooser.choose(advisable(options, traffic)) : NOTHING_CHOSEN;
  const steps = chosen.steps.map((trial) => ({ trial, step: stepOf(trial) }));

  // A run can read what an earlier run cached, which hides its faults. An empty cache shows them.
  const needsColdSearch =
    !isReadyMade && bill.followsEarlierRun && new Set(drafts.map((one) => one.conversation)).size > 1;
  const cold = needsColdSearch ? new Bill(application, traffic.host, unit, true) : undefined;
  const inEmptyCache =
    cold && mayGain(cold, drafts, repeatsIn(drafts, cold))
      ? yield* new StepChooser(cold, changer, findings, { ...costs, ofApplication: ofApplication + cold.cost }).choose(
          advisable(optionsFor(traffic), traffic),
        )
      : NOTHING_CHOSEN;
  const isLatent = ({ changes, cured }: Trial): boolean =>
    cured.length === 0 && namesIn(changes).every((name) => CHANGES[name].failsCheck && !chosen.steps.at(-1)?.all[name]);

  const triesLonger = isReadyMade || findings.some(({ cause }) => cause === 'expired');
  const hasChoice = drafts.some(({ request }) => request.rules.longerLifetime && !request.rules.storesUnasked);
  return {
    name: nameOf(drafts),
    logLines: requests.map(({ line }) => line),
    replayedLogLines: drafts.map(({ request }) => request.line),
    estimates: estimatesOf(application, bill),
    promptCost: bill.cost,
    isWarm: bill.isWarm,
    extraIfCold: bill.extraIfCold,
    usageContradictsReplay: bill.usageContradictsReplay,
    couldRead: bill.unchanged.some(({ read }) => read > 0),
    isSparse: isSparse(drafts),
    steps: steps.map(({ step }) => step),
    latentSteps: inEmptyCache.steps.filter(isLatent).map(stepOf),
    paidAgain: spread(paidAgainIn({ bill, changer, repeats, steps, everyCure: everyCureAmong(options) }), application),
    notWorthFixing: chosen.notWorthFixing.map(({ key }) => key),
    gainsIfLonger:
      triesLonger && hasChoice
        ? byLine(chooser.tried({ lifetime: 'longer' }, undefined).gains, application)
        : undefined,
    reproduction: bill.reproduction,
  };
}

function mayGain(bill: Bill, drafts: readonly Draft[], repeats: readonly (Repeat | undefined)[]): boolean {
  if (drafts.some(({ request }) => request.break)) return true;
  const writers = new Set(bill.unchanged.map(({ writer }) => writer));
  const tokens = bill.unchanged.map(({ read, cached, cachedLonger }, index) => {
    const draft = drafts[index] as Draft;
    const unreadWrite = draft.request.rules.reportsWrites && !writers.has(draft) ? cached - read : 0;
    return (repeats[index]?.tokens ?? 0) + unreadWrite * WRITE_PREMIUM + Math.max(0, cachedLonger - read);
  });
  return bill.costOfInputTokens(bill.total(tokens)) > bill.cost * MIN_SHARE_TO_GAIN;
}

function optionsFor(traffic: Traffic): Options {
  const all = CHANGE_NAMES.map((name) => [name, CHANGES[name].valuesFor(traffic)] as const);
  return new Map(all.filter(([, values]) => values.length > 0));
}

const advisable = (options: Options, traffic: Traffic): Options =>
  new Map([...options].filter(([name]) => !CHANGES[name].isInadvisable?.(traffic)));

/** The changes under which the most is read. */
function everyCureAmong(options: Options): Changes {
  const widest = (['tools', 'settings', 'markShared'] as const).map((name) => [
    name,
    options.get(name)?.findLast((value) => value !== 'none'),
  ]);
  const lifetime = options.get('lifetime')?.includes('longer') ? 'longer' : undefined;
  return { ...plainestOf(options), ...(Object.fromEntries(widest) as Changes), lifetime };
}

/** Figures of the drafts, for all requests that they stand in for. */
function byLine(figures: readonly number[], { standIns }: Application): Map<number, number> {
  const all = new Map<number, number>();
  for (const [{ line }, { index, factor }] of standIns) if (figures[index]) all.set(line, figures[index] * factor);
  return all;
}

function estimatesOf({ standIns }: Application, bill: Bill): Map<number, Shares> {
  const all = new Map<number, Shares>();
  for (const [request, { index }] of standIns) {
    const shares = isEstimatedOpening(request) && bill.betterEstimateAt(index);
    if (shares) all.set(request.line, shares);
  }
  return all;
}

function spread(ofDrafts: readonly (PaidAgain | undefined)[], { standIns, drafts }: Application): PaidAgain[] {
  return [...standIns].flatMap(([request, { index, factor }]) => {
    const own = ofDrafts[index];
    if (!own || drafts[index]?.request === request) return own ?? [];
    const tokens = request.break ? request.break.lostTokens : Math.round((own.tokens ?? 0) * factor);
    return { line: request.line, tokens, sourceLine: request.previous?.line, quote: undefined, fate: own.fate };
  });
}

function nameOf(drafts: readonly Draft[]): ApplicationName {
  const first = drafts[0] as Draft;
  const { model, service } = first.request.exchange;
  const lines = startBlocksOf(first).flatMap((block) => block.lines ?? []);
  const fixed = lines.find(({ level, text }) => level === FIXED && /\p{L}{2}/u.test(text));
  // The lowest hashes are nearly the same in every log, whatever else a log happens to show as fixed.
  const keys = [...new Set(lines.flatMap(({ level, key }) => (level === FIXED ? key : [])))].sort((a, b) => a - b);
  return { model, service, words: fixed && firstWordsOf(fixed.text), keys: keys.slice(0, KEYS_IN_NAME) };
}
