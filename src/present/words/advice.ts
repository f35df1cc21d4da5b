import { t } from '@vscode/l10n';
import { SETTING_KEY } from '../../account/agent-setting';
import type { BreakStory, Item, Setup, Story } from '../../account/item';
import type { Broken, Divergence } from '../../analysis/model';
import type { Reading } from '../../reading/reading';
import { amountIn, duration } from '../figures';
import { agentAdvice, pauseHabits, settingAdvice } from './agent-advice';
import { CAUSES } from './causes';
import { fixAdvice } from './fixes';
import { patternWords } from './patterns';
import { tellingOf } from './telling';

/** The advice of the item that a break belongs to. */
export function adviceFor({ line, break: broke }: Broken, { items }: Reading): string {
  const item = items.find(({ shares }) => shares.some((share) => share.line === line && share.loss));
  return item ? itemAdvice({ ...item, story: { ...item.story, break: broke } }, true) : CAUSES[broke.cause].advice();
}

/** What to do about an item, which follows from its reason. Without `quotes` it holds no text from the log. */
export function itemAdvice(item: Item, quotes: boolean): string {
  const { step, story, setup } = item;
  if (step) return fixAdvice(tellingOf(item, step, quotes));
  switch (item.reason) {
    case 'setting':
      return settingAdvice(item);
    case 'pause':
      return item.key === SETTING_KEY ? settingAdvice(item) : pauseAdvice(item);
    case 'costs-more':
      return t('Leave it as it is: curing it would save next to nothing here, or raise the bill.');
    case 'rare-trims':
      return t('This is the price of a shorter history. The trims are already large, so rarer ones would save little.');
    case 'own-keys':
      return t(
        'The provider advises a key for each customer, so that none can probe another’s prompts. This is its price. Share a key only among requests that may see each other’s text.',
      );
    case 'too-small':
      return t('It lost too little to act on.');
    case 'unexplained':
      return t(
        'No change was found that wins this back. The diff shows where the two requests part: only text before that place can be read from the cache.',
      );
    default:
      if (story.pattern) return patternWords(story.pattern).advice;
      return setup.agent ? agentAdvice(setup.agent, story) : causeAdvice(story, setup);
  }
}

function pauseAdvice({ savingIfLonger = 0, unit, setup }: Item): string {
  if (setup.agent) return pauseHabits();
  return savingIfLonger < 0 && setup.longerLifetime
    ? t(
        'Leave it as it is: a lifetime of {0} would add {1} to the bill.',
        duration(setup.longerLifetime.lifetime),
        amountIn(unit, -savingIfLonger),
      )
    : t('This is the price of pauses. No longer lifetime that this host offers would pay here.');
}

function causeAdvice({ cause, kind, divergence, break: broke }: Story, setup: Setup): string {
  if (broke) return breakAdvice(broke, setup);
  if (cause === 'never-cached' && !setup.hasPrompts) {
    return t(
      'Either this host does not cache or report its reads, or the start of the prompt changes each time. `prefixbreak record` shows which.',
    );
  }
  return kind !== 'habit' && divergence ? divergenceAdvice(divergence) : CAUSES[cause].advice();
}

/** The advice for a cause, unless the particulars of this break would make it wrong. */
function breakAdvice({ cause, circumstance, divergences, compactionStage }: BreakStory, setup: Setup): string {
  const [first] = divergences;
  if (compactionStage === 'summary-request') {
    return t(
      'Ask for the summary in a new last message, and leave the tools and the system prompt as they are. The history is then read from the cache.',
    );
  }
  if (compactionStage === 'after-compaction') {
    return t(
      'A compaction rewrites the history anyway. Keep the tools and the system prompt as they were, and those at least are read from the cache.',
    );
  }
  switch (circumstance?.kind) {
    case 'server-cleared':
      return t(
        'Raise `trigger` and `clear_at_least` in `context_management`, so that the server clears rarely and in large steps.',
      );
    case 'thinking-dropped-by-template':
      return t(
        'Have the server keep earlier reasoning, as `"preserve_thinking": true` in `chat_template_kwargs` does for some models.',
      );
    case 'thinking-dropped':
      if (setup.storesUnasked)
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
    case 'no-times':
      return t('Log when each request starts, as in `"timestamp": "2026-12-01T09:00:00Z"`.');
    case 'betas':
      return t('Send the same `anthropic-beta` header on every request of a conversation.');
  }
  return first && !circumstance ? divergenceAdvice(first) : CAUSES[cause].advice();
}

function divergenceAdvice({ cause, segment, positions, movedToEnd }: Divergence): string {
  if (movedToEnd) return t('Leave each note where it was first sent, or keep it out of the cached part.');
  if (cause !== 'volatile-value') return CAUSES[cause].advice();
  if (positions?.after.segment === 'billing') {
    return t(
      'Anthropic ignores this block, but a gateway or another provider counts it. Have the gateway drop it, or turn it off in the client.',
    );
  }
  return segment === 'messages'
    ? t('Work the value out once, when its message is first sent, and replay that message unchanged.')
    : CAUSES[cause].advice();
}
