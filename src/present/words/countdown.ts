import { t } from '@vscode/l10n';
import type { EntryAtStake } from '../../assessment/entry-at-stake';
import type { Description } from '../../formats/description';
import { clock, loss, money, roughCount } from '../figures';
import { nameFromLog } from '../visible-text';

/** What the status bar says of an entry that is near its end, or gone. */
export interface Countdown {
  text: string;
  /** Plain text, with the session's title in it. */
  tooltip: string;
  isRunning: boolean;
}

export function countdownOf(entry: EntryAtStake, { agent, title }: Description, now: number): Countdown {
  const secondsLeft = Math.ceil((entry.endsAt - now) / 1000);
  const isRunning = secondsLeft > 0;
  const mayLast = now < entry.likelyGoneAt;
  const lines = [
    title ? `${agent}: ${nameFromLog(title)}` : agent,
    endSentence(entry, isRunning),
    priceSentence(entry),
    isRunning
      ? t('Send your next message before then.')
      : mayLast
        ? t('The sooner you go on, the likelier it is still there.')
        : t('Start a new session unless you need this one’s history.'),
  ];
  return {
    text: isRunning ? runningText(entry, secondsLeft) : goneText(entry, mayLast),
    tooltip: lines.join('\n'),
    isRunning,
  };
}

function runningText(entry: EntryAtStake, seconds: number): string {
  const left = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
  const price = loss(entry.loss, entry.tokens, entry.estimated);
  if (entry.promise === 'minimum') return t('Cache at least {0} · {1}', left, price);
  return entry.promise === 'exact' ? t('Cache {0} · {1}', left, price) : t('Cache likely {0} · {1}', left, price);
}

function goneText({ cost, tokens, estimated, promise }: EntryAtStake, mayLast: boolean): string {
  const price = loss(cost, tokens, estimated);
  if (mayLast) return t('Cache may be gone · up to {0} to continue', price);
  return promise === 'exact'
    ? t('Cache gone · {0} to continue', price)
    : t('Cache likely gone · {0} to continue', price);
}

function endSentence({ promise, endsAt }: EntryAtStake, isRunning: boolean): string {
  const end = clock(endsAt);
  if (promise === 'minimum') return t('The provider promises its cache until {0}, and may keep it longer.', end);
  if (promise === 'none') return t('The provider promises no lifetime. From {0} on, a miss is likely.', end);
  return isRunning ? t('Its cache expires at {0}.', end) : t('Its cache expired at {0}.', end);
}

function priceSentence({ cost, loss: lost, tokens, estimated }: EntryAtStake): string {
  const size = roughCount(tokens, estimated);
  return cost === undefined
    ? t('Without it, the next request pays in full for {0} tokens.', size)
    : t(
        'Without it, the next request pays {1} for {0} tokens, which is {2} more.',
        size,
        money(cost, estimated),
        money(lost, estimated),
      );
}
