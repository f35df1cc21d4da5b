import { t } from '@vscode/l10n';
import { isPromised, type Item } from '../../account/item';
import type { LatentFinding } from '../../analysis/model';
import type { MergedItem } from '../../assessment/overview';
import type { ApplicationName } from '../../replay/plan';
import { amountIn, count } from '../figures';
import { lossFigure } from '../overview/figures';
import { nameFromLog } from '../visible-text';
import { itemAdvice } from './advice';
import { fixSummary, fixWarnings } from './fixes';
import { storySummary } from './stories';
import { tellingOf } from './telling';

export interface ItemWords {
  /** What a fix saves, with a minus. Otherwise what was lost, or a dash if nothing was. */
  amount: string;
  /** Whose it is. Empty for a fix. */
  label: string;
  summary: string;
  advice: string;
  remarks: string[];
}

const LABELS: Record<Item['status'], () => string> = {
  fix: () => '',
  accepted: () => t('Accepted'),
  'not-yours': () => t('Not yours'),
  unknown: () => t('Unknown'),
};

const WHY_NOTHING_WAS_LOST: Record<LatentFinding['because'], () => string> = {
  'too-short': () => t('These prompts are too short to be cached. In longer ones this breaks the cache.'),
  'no-breakpoints': () => t('These prompts have no breakpoint. Once they have one, this breaks the cache.'),
  'little-behind': () => t('In a longer conversation, the whole history would be paid for again.'),
  'read-from-elsewhere': () =>
    t('This run read what an earlier run had cached. With new input, this breaks the cache.'),
};

/** Without `quotes` the words hold no text from the log. */
export function itemWords(item: Item | MergedItem, quotes = true): ItemWords {
  const { status, step, story, loss, saving, unit } = item;
  const ofStory = storySummary(item, quotes);
  return {
    amount: saving !== undefined ? `−${amountIn(unit, saving)}` : loss.count > 0 ? lossFigure(loss) : '–',
    label: LABELS[status](),
    summary: step ? fixSummary(tellingOf(item, step, quotes), story, ofStory) : ofStory,
    advice: itemAdvice(item, quotes),
    remarks: [
      ...(story.because && !isPromised(item) ? [WHY_NOTHING_WAS_LOST[story.because]()] : []),
      ...(story.kind === 'hidden' && !isPromised(item)
        ? [t('Another change comes first in the prompt. Once that is fixed, this one will break the cache.')]
        : []),
      ...(step ? fixWarnings(step) : []),
      ...('sessions' in item ? spreadRemarks(item) : []),
    ],
  };
}

export function applicationCalled({ model, service, words }: ApplicationName, quotes = true): string {
  const own = quotes ? (service ?? words?.replace(/[\p{L}\p{N},]$/u, '$&…')) : undefined;
  return [own, model ?? t('No model')].flatMap((name) => (name ? nameFromLog(name) : [])).join(' · ');
}

function spreadRemarks({ sessions, withinTurn, loss, story, setup }: MergedItem): string[] {
  const isPartlyWaiting = setup.agent && story.cause === 'expired' && withinTurn > 0 && withinTurn < loss.count;
  return [
    isPartlyWaiting && t('In {0} of them the agent was waiting, for a tool or for your approval.', count(withinTurn)),
    sessions > 1 && t('This happened in {0} sessions.', count(sessions)),
  ].filter((remark) => typeof remark === 'string');
}
