import { t } from '@vscode/l10n';
import { type AgentWithSetting, agentWithSetting } from '../../account/agent-setting';
import type { BreakStory, Item, Story } from '../../account/item';
import type { Cause, Habit } from '../../analysis/causes/cause-table';
import { userCanAvoid } from '../../analysis/causes/user-can-avoid';
import { amountIn } from '../figures';
import { CAUSES } from './causes';
import { wayToWholeRequests } from './notices';

/** What turns on the longer lifetime. A capture of Claude Code's requests holds its sub-agents' too, so it gets both keys. */
const SETTINGS: Record<AgentWithSetting, (isOfSubAgents: boolean | undefined) => string> = {
  'Claude Code': (isOfSubAgents) =>
    isOfSubAgents === undefined
      ? t('`"promptCacheTtl": "1h"` in Claude Code’s `settings.json` (for sub-agents, `subagentPromptCacheTtl`)')
      : isOfSubAgents
        ? t('`"subagentPromptCacheTtl": "1h"` in Claude Code’s `settings.json`, which is for sub-agents only')
        : t('`"promptCacheTtl": "1h"` in Claude Code’s `settings.json`'),
  pi: () => t('`PI_CACHE_RETENTION=long` in pi’s environment'),
  OpenClaw: () => t('`cacheRetention: "long"` in the model’s `params` in OpenClaw'),
};

/** The setting is recommended only with figures that show a saving. */
export function settingAdvice({ setup, savingIfLonger = 0, unit, isOfSubAgents }: Item): string {
  const setting = SETTINGS[agentWithSetting(setup.agent) as AgentWithSetting](isOfSubAgents);
  return savingIfLonger > 0
    ? t('Set {0}. The cache then lasts an hour. Writing to it costs more, which this saving allows for.', setting)
    : t(
        'Do not set {0}. A one-hour cache costs more to write, and would add {1} to the bill.',
        setting,
        amountIn(unit, -savingIfLonger),
      );
}

export const pauseHabits = (): string =>
  t(
    'After a long pause, start a new session unless you need the history. Where the agent does the waiting, run long commands in the background and allow routine tools beforehand.',
  );

/** Advice for someone who uses an agent and cannot change its code. */
export function agentAdvice(agent: string, { cause, break: broke }: Story): string {
  if (cause === 'not-visible')
    return agent === 'Claude Code' || agent === 'Codex' ? wayToWholeRequests([agent]) : CAUSES[cause].advice();
  if (!userCanAvoid(cause, broke)) return whyNothingHelps(cause, broke);
  if (broke?.circumstance?.kind === 'mcp-instructions')
    return t('Before your first prompt, wait until `/mcp` shows that the servers are connected.');
  return cause === 'expired' ? pauseHabits() : habitToChange(cause);
}

function whyNothingHelps(cause: Cause | Habit, broke: BreakStory | undefined): string {
  if (cause === 'unexplained') return t('There is nothing for you to fix: the provider missed.');
  // Where the log has the prompts, the change can be in text that the user's own additions put there.
  return broke?.circumstance || broke?.compactionStage
    ? t('There is nothing for you to fix: the agent does this by itself.')
    : t(
        'There is nothing for you to fix, unless one of your hooks or plugins does this: the agent builds its prompts this way. You can send this log’s report to its makers.',
      );
}

function habitToChange(cause: Cause | Habit): string {
  switch (cause) {
    case 'model-changed':
      return t('Choose the model when a session starts. For another model, start a new session or a sub-agent.');
    case 'params-changed':
      return t('Choose the effort, the thinking level and other modes when a session starts, and keep them.');
    case 'tools-changed':
      return t('Connect MCP servers and turn on plugins before a session starts, not in the middle of it.');
    case 'system-changed':
      return t('Change the agent’s instructions, modes and version between sessions, not within one.');
    case 'history-dropped':
      return t(
        'A compaction pays for itself only if the session goes on for a while. For a new task, start a new session instead.',
      );
    case 'route-changed':
      return t('Each host and each account has its own cache. Switch between sessions, not within one.');
    case 'never-cached':
      return t(
        'Check that the provider or gateway that you have set for this agent caches, and reports its reads. If it does, the start of the prompt likely changes each time.',
      );
    default:
      return CAUSES[cause].advice();
  }
}
