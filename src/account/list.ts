import type { Differ } from '../analysis/divergences/differ';
import type { Analysis } from '../analysis/model';
import type { Description } from '../formats/description';
import type { Plan, Step } from '../replay/plan';
import { groupBy } from '../util/maps';
import { type Account, accountOf, addAccounts } from './account';
import { agentWithSetting } from './agent-setting';
import { type Claim, Claims } from './claims';
import { inListOrder, isPromised, type LoggedItem } from './item';
import { ItemMaker } from './item-maker';
import type { Fate } from './standing';
import { withEstimates } from './with-estimates';

/** An analysis, with its account and its list. Health, the gate and all reports read the list, and nothing else. */
export interface Listing extends Analysis {
  /** Undefined while it is first being worked out. */
  plan: Plan | undefined;
  /** Each token that was paid again belongs to exactly one of them. */
  items: LoggedItem[];
  /** What an agent's setting for a longer lifetime would cost in a session that had no use for it. */
  unusedSetting: LoggedItem | undefined;
  /** Undefined if no request has a price. */
  account: Account | undefined;
}

/** Only the log of a ready-made agent has a `description`. */
export function listingOf(
  judged: Analysis,
  plan: Plan | undefined,
  differ: Differ,
  description: Description | undefined,
): Listing {
  const agent = description?.agent;
  const analysis = withEstimates(judged, plan);
  const claims = new Claims(analysis, plan);
  const maker = new ItemMaker(analysis, claims, plan?.unit ?? 'dollars', differ, agent);
  const applications = plan?.applications ?? [];

  const ifLonger = new Map(
    applications.flatMap(({ gainsIfLonger }) => (agentWithSetting(agent) ? [...(gainsIfLonger ?? [])] : [])),
  );
  const ownerOf = ({ fate, finding, request }: Claim): Step | 'setting' | 'none' => {
    if (typeof fate === 'object') return fate;
    return finding?.cause === 'expired' && (ifLonger.get(request.line) ?? 0) > 0 ? 'setting' : 'none';
  };
  const byOwner = groupBy(claims.all, ownerOf);
  const lifetime = ifLonger.size > 0 ? maker.ofSetting(byOwner.get('setting') ?? [], ifLonger) : undefined;
  const setting = lifetime && { ...lifetime, isOfSubAgents: description?.isSubAgent };

  const steps = applications.flatMap((application) =>
    [...application.steps, ...application.latentSteps].flatMap((step) =>
      maker.ofStep(step, application, byOwner.get(step) ?? []),
    ),
  );

  // An agent's user has one agent, however many models it calls.
  const groups = [
    ...groupBy(byOwner.get('none') ?? [], ({ application }) => (agent ? 'agent' : (application ?? 'new'))).values(),
  ];
  const others = groups.flatMap((group) =>
    [...groupBy(group, (claim) => claim.finding ?? fateOf(claim))].map(([source, same]) =>
      typeof source === 'object' ? maker.ofFinding(source, same) : maker.ofRepeats(source, same),
    ),
  );

  const cured = new Set(applications.flatMap((application) => application.steps.flatMap(({ findings }) => findings)));
  const harmlessSoFar = analysis.findings
    .filter(({ kind, key }) => kind !== 'breaks' && !cured.has(key))
    .map((finding) => maker.ofFinding(finding, []));

  const paidAgain = new Map(claims.all.map(({ request, loss }) => [request, loss.lostTokens]));
  return {
    ...analysis,
    plan,
    items: inListOrder([...steps, ...(setting?.loss.count ? [setting] : []), ...others, ...harmlessSoFar]),
    unusedSetting: setting?.loss.count ? undefined : setting,
    account: analysis.requests.reduce<Account | undefined>(
      (sum, request) => addAccounts(sum, accountOf(request, paidAgain.get(request))),
      undefined,
    ),
  };
}

function fateOf({ request: { exchange, previous }, fate }: Claim): Fate {
  return exchange.inheritedTokens && !previous ? 'fork' : (fate as Fate);
}

/** Whether the log says what its bill could be. That takes prompts, or a setting that pays. */
export function hasOutlook({ plan, requests, items }: Listing): boolean {
  const agrees = plan?.applications.some(({ usageContradictsReplay }) => !usageContradictsReplay) === true;
  return items.some(isPromised) || (agrees && requests.some(({ outline }) => outline?.cut === false));
}
