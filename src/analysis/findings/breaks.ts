import { groupBy } from '../../log/maps';
import { sumKnown } from '../../providers/cost';
import type { Broken, Finding, Request } from '../model';

/** Breaks that one fix would cure have the same place. In the history that is any message. */
function placeOf({ break: { cause, circumstance, divergences } }: Broken): string {
  const [first] = divergences;
  if (circumstance || !first) return `${cause} ${circumstance?.kind}`;
  const path = first.segment === 'messages' || first.change !== 'edited' ? first.segment : first.path;
  return `${cause} ${path} ${first.name}`;
}

export function findingsOfBreaks(requests: readonly Request[], allBroken: readonly Broken[]): Finding[] {
  const laterTurns = groupBy(requests, (request) =>
    request.turnLine === request.line && request.previous ? request.conversationLine : undefined,
  );
  const laterTurnLines = new Set([...laterTurns.values()].flat().map((opener) => opener.line));

  return [...groupBy(allBroken, placeOf).values()].map((broken) => {
    const openers = [...new Set(broken.map((request) => request.conversationLine))];
    const turns = new Set(broken.map((request) => request.turnLine).filter((line) => laterTurnLines.has(line)));
    return {
      cause: broken[0].break.cause,
      requests: broken,
      lostTokens: sumKnown(broken, (request) => request.break.lostTokens),
      wasted: sumKnown(broken, (request) => request.break.wasted),
      saving: sumKnown(broken, (request) => request.break.saving),
      estimated: broken.some((request) => request.break.estimated),
      turns: { broken: turns.size, of: sumKnown(openers, (opener) => laterTurns.get(opener)?.length) ?? 0 },
    };
  });
}
