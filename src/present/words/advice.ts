import { t } from '@vscode/l10n';
import type { Analysis, Broken, Finding } from '../../analysis/model';
import { HOUR } from '../../log/durations';
import { money } from '../figures';
import { CAUSES } from './causes';

export function oneHourAdvice({ now, then }: NonNullable<Analysis['oneHour']>, estimated: boolean): string {
  const costs = [money(then, true), money(now, estimated)];
  return then < now
    ? t(
        'Use one-hour entries (`"ttl": "1h"`): with their dearer writes this log would have cost {0}, not {1}.',
        ...costs,
      )
    : t(
        'Stay on five minutes: with one-hour entries and their dearer writes this log would have cost {0}, not {1}.',
        ...costs,
      );
}

/** The advice for a cause, unless the particulars of this break would make it wrong. */
export function adviceFor(request: Broken, { oneHour, totals }: Analysis): string {
  const { cause, circumstance, divergences } = request.break;
  const [first] = divergences;
  if (
    circumstance?.kind === 'expired' &&
    circumstance.lifetime < HOUR &&
    oneHour &&
    request.rules.offersOneHourEntries
  ) {
    return oneHourAdvice(oneHour, totals.estimated > 0);
  }
  switch (circumstance?.kind) {
    case 'server-cleared':
      return t(
        'Raise `trigger` and `clear_at_least` in `context_management`, so that the server clears rarely and in large steps.',
      );
    case 'thinking-dropped':
      if (request.rules.storesUnasked)
        return t(
          'Keep earlier reasoning with `"context": "all_turns"` under `reasoning` where the model allows it, or use a later model.',
        );
      return t(
        'Keep earlier thinking with `clear_thinking` and `"keep": "all"` in `context_management`, or use a later model.',
      );
    case 'media-toggled':
      return t('This happens once, when the first image enters a conversation. Leave images in place afterwards.');
    case 'thinking-dropped-by-server':
      return t('Replay thinking blocks exactly as they came, to the model and the account that wrote them.');
    case 'betas':
      return t('Send the same `anthropic-beta` header on every request of a conversation.');
  }
  if (cause !== 'volatile-value') return CAUSES[cause].advice();
  if (first?.positions?.after.segment === 'billing') {
    return t(
      'The API ignores this block, but a gateway may count it. Have the gateway drop it, or turn it off in the client.',
    );
  }
  return first?.segment === 'messages'
    ? t('Work the value out once, when its message is first sent, and replay that message unchanged.')
    : CAUSES[cause].advice();
}

export function habitAdvice({ cause, divergence }: Finding): string {
  return cause === 'never-read' && !divergence
    ? t(
        'The marked prefix is the same each time. An entry can be read only once its writer has begun to answer, so if the calls overlap, send one ahead of the rest.',
      )
    : CAUSES[cause].advice();
}
