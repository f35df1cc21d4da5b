import { lossOn } from '../../providers/cost';
import { CAUSE_TABLE } from '../causes/cause-table';
import type { Break } from '../model';
import { compactionStageOf } from './compaction-stage';
import type { Explanation, Miss } from './miss';
import type { Shortfall } from './shortfall';

/** Puts together all that is reported about a break: its cause, and what it lost. */
export function describeBreak(miss: Miss, shortfall: Shortfall, explanation: Explanation): Break {
  const { request, metering, previous, idle, differ } = miss;
  const { usage, rates, blocksRead, measured } = metering;
  const { cause, circumstance, divergences = miss.divergences } = explanation;

  const lostTokens = shortfall.tokens;
  return {
    cause,
    // With no times, it may have been an expiry.
    blame: circumstance?.kind === 'no-times' ? 'not-visible' : CAUSE_TABLE[cause].blame,
    circumstance,
    evidence: measured && previous.cached ? 'confirmed' : 'predicted',
    estimated: shortfall.basis !== 'counted',
    lostTokens,
    wasted: lossOn(lostTokens, usage, rates),
    hadTimeLeft: idle !== undefined && request.rules.isPredictable && idle <= (previous.cached?.lifetime ?? 0),

    divergences,
    readEndedAt: blocksRead && !request.rules.storesUnasked ? differ.pathOfBlock(request, blocksRead - 1) : undefined,
    compactionStage: compactionStageOf(miss, cause, divergences),
  };
}
