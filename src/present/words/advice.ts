import { t } from '@vscode/l10n';
import { keyOfBreak } from '../../analysis/findings/key';
import type { Broken, Divergence } from '../../analysis/model';
import { type BreakStory, type Setup, setupOf, type Story, storyOf } from '../../assessment/story';
import type { Reading } from '../../reading/reading';
import { HOUR } from '../../util/durations';
import { money } from '../figures';
import { agentAdvice } from './agent-advice';
import { CAUSES } from './causes';
import { fixAdvice } from './fixes';
import { patternWords } from './patterns';

function oneHourAdvice({ now, then, estimated }: NonNullable<Setup['oneHour']>): string {
  const costs = [money(then, true), money(now, estimated)];
  return then < now
    ? t('Cache for an hour (`"ttl": "1h"`). Writing then costs more, but you would have paid {0}, not {1}.', ...costs)
    : t('Stay on five minutes. A one-hour cache costs more to write, so you would have paid {0}, not {1}.', ...costs);
}

/** The advice of the finding that a break belongs to. */
export function adviceFor(request: Broken, reading: Reading): string {
  const key = keyOfBreak(request.break);
  const finding = reading.findings.find((one) => one.key === key && one.requests.includes(request));
  const setup = setupOf(request, reading);
  return finding
    ? storyAdvice({ ...storyOf(finding, reading), break: request.break, setup })
    : setup.agent
      ? agentAdvice(setup.agent, request.break, setup)
      : breakAdvice(request.break, setup);
}

/** What the plan has tried comes first, since the usual advice for a cause may not pay in this log. */
export function storyAdvice(story: Story): string {
  const { fixes, setup, pattern, divergence } = story;
  if (setup.agent) return agentAdvice(setup.agent, story, setup);
  const isExplained =
    story.break?.compactionStage === 'summary-request' && fixes.some(({ changes }) => changes.tools ?? changes.system);
  if (fixes.length > 0 && !isExplained) return fixes.map((fix) => fixAdvice(fix, setup)).join(' ');
  if (pattern) return patternWords(pattern).advice;
  if (story.isNotWorthFixing && story.cause !== 'expired')
    return t(
      'Leave it as it is: keeping this part of the prompt unchanged would save next to nothing here, or raise the bill.',
    );
  if (story.break) return breakAdvice(story.break, setup);
  return story.kind !== 'habit' && divergence ? divergenceAdvice(divergence) : habitAdvice(story);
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
  if (circumstance?.kind === 'expired' && circumstance.lifetime < HOUR && setup.oneHour)
    return oneHourAdvice(setup.oneHour);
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

function habitAdvice({ cause, setup }: Story): string {
  if (cause === 'never-cached' && setup.read && setup.hasPrompts)
    return t(
      'A gateway likely strips the last breakpoint, as some do on messages of other roles than `user`. Put it on a `user` message, or call the provider directly.',
    );
  if (cause === 'never-cached' && !setup.hasPrompts) {
    return t(
      'Either this host does not cache or report its reads, or the start of the prompt changes each time. `prefixbreak record` shows which.',
    );
  }
  return CAUSES[cause].advice();
}
