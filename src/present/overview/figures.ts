import { t } from '@vscode/l10n';
import type { Loss } from '../../account/loss';
import { type Tally, wholeLossOf } from '../../assessment/tally';
import { loss, money, UNKNOWN, withPlus } from '../figures';

export function spentFigure(tally: Tally, isPartial = false, digits?: number): string {
  const { requests, cost, estimated, unknown, unpriced, withoutOutput } = tally;
  if (requests === 0 && !isPartial) return money(0);
  if (cost === undefined) return unpriced > 0 ? t('unpriced') : UNKNOWN;
  return withPlus(money(cost, estimated > 0, digits), isPartial || unknown + unpriced + withoutOutput > 0);
}

export function lossFigure({ wasted, lostTokens, estimated, unpriced }: Loss): string {
  return withPlus(loss(wasted, lostTokens, estimated), wasted !== undefined && unpriced > 0);
}

/** All that was lost. If no loss was found, it is $0 only if the logs could have shown one, and otherwise unknown. */
export function wholeLossFigure(tally: Tally, isInDoubt = false): string {
  const lost = wholeLossOf(tally);
  if (lost.count > 0) return lossFigure(lost);
  return isInDoubt || tally.unknown > 0 ? UNKNOWN : money(0);
}
