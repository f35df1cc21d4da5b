import { sumKnown } from '../../providers/cost';
import { groupBy } from '../../util/maps';
import { isMinorBreak, MINOR_TOKENS } from '../minor';
import {
  type BreakFinding,
  type Broken,
  type Divergence,
  type Finding,
  type HiddenFinding,
  type Request,
  withFurther,
} from '../model';
import { costliest } from '../ranking';
import { keyOfBreak, keyOfDivergence } from './key';

/** A change that was not the cause of a break only because another came first. */
interface HiddenChange {
  request: Broken;
  divergence: Divergence;
}

/** Groups the breaks by what changed. A hidden change joins the finding with its key, or becomes one of its own. */
export function findingsOfBreaks(requests: readonly Request[], allBroken: readonly Broken[]): Finding[] {
  // By conversation: the requests that open a turn and have a predecessor, so that they could have been breaks.
  const laterTurns = groupBy(requests, ({ turnLine, line, previous, conversationLine }) =>
    turnLine === line && previous ? conversationLine : undefined,
  );
  const laterTurnLines = new Set([...laterTurns.values()].flat().map((opener) => opener.line));
  const hiddenByKey = groupBy(allBroken.flatMap(hiddenChangesIn), ({ divergence }) => keyOfDivergence(divergence));

  const findings: Finding[] = [];
  for (const broken of groupBy(allBroken, groupOf).values()) {
    const key = keyOfBreak(broken[0].break);
    const hidden = hiddenByKey.get(key);
    hiddenByKey.delete(key);
    const conversations = [...new Set(broken.map((request) => request.conversationLine))];
    const turns = new Set(broken.map((request) => request.turnLine).filter((line) => laterTurnLines.has(line)));
    findings.push({
      ...breakFinding(key, broken, hidden),
      turns: { broken: turns.size, of: sumKnown(conversations, (line) => laterTurns.get(line)?.length) ?? 0 },
    });
  }
  return [...findings, ...[...hiddenByKey].map(([key, changes]) => hiddenFinding(key, changes))];
}

/**
 * Small misses that the prompts did not cause get a group of their own, so that they are not counted with large ones.
 */
function groupOf({ break: broke }: Broken): string {
  return `${keyOfBreak(broke)} ${broke.blame !== 'prompts' && isMinorBreak(broke)}`;
}

function breakFinding(
  key: string,
  broken: [Broken, ...Broken[]],
  changes: HiddenChange[] | undefined,
): Omit<BreakFinding, 'turns'> {
  const request = costliest(broken, (one) => one.break);
  const { cause, blame, circumstance, divergences } = request.break;
  const lostTokens = sumKnown(broken, (one) => one.break.lostTokens);

  // Many small losses from one fault in the prompts add up to something worth fixing.
  const addsUp = blame === 'prompts' && ((lostTokens ?? 0) >= MINOR_TOKENS || changes !== undefined);
  return {
    kind: 'breaks',
    key,
    cause,
    blame,
    broken,
    requests: broken,
    example: { earlier: request.previous, request, divergence: circumstance ? undefined : divergences[0] },
    lostTokens,
    wasted: sumKnown(broken, (one) => one.break.wasted),

    estimated: broken.some((one) => one.break.estimated),
    isMinor: !addsUp && broken.every((one) => isMinorBreak(one.break)),
    hiddenIn: requestsOf(changes ?? []),
  };
}

const requestsOf = (changes: readonly HiddenChange[]): Broken[] => [...new Set(changes.map(({ request }) => request))];

function hiddenFinding(key: string, changes: [HiddenChange, ...HiddenChange[]]): HiddenFinding {
  const { request, divergence } = costliest(changes, (change) => change.request.break);
  const hiddenIn = requestsOf(changes) as [Broken];
  return {
    kind: 'hidden',
    key,
    cause: divergence.cause,
    blame: 'prompts',
    requests: hiddenIn,
    example: { earlier: request.previous, request, divergence },
    lostTokens: 0,
    wasted: request.break.wasted === undefined ? undefined : 0,
    estimated: false,
    isMinor: false,
    hiddenIn,
  };
}

function hiddenChangesIn(request: Broken): HiddenChange[] {
  const { divergences, circumstance, compactionStage } = request.break;
  // Around a summary, the tools, the system prompt and the history change together, and that is one finding.
  if (compactionStage) return [];
  // Without a circumstance, the first divergence is the cause itself.
  return withFurther(divergences)
    .slice(circumstance ? 0 : 1)
    .filter((divergence) => keyOfDivergence(divergence) !== keyOfBreak(request.break))
    .map((divergence) => ({ request, divergence }));
}
