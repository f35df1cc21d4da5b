import type { Item } from './item';

/** The ready-made agents that have a setting for the longer lifetime, each by its own reference of its settings. */
export const AGENTS_WITH_SETTING = ['Claude Code', 'pi', 'OpenClaw'] as const;

export type AgentWithSetting = (typeof AGENTS_WITH_SETTING)[number];

/** An agent's other logs have a word after its name, as in "Claude Code raw bodies". */
export function agentWithSetting(agent: string | undefined): AgentWithSetting | undefined {
  return AGENTS_WITH_SETTING.find((name) => `${agent} `.startsWith(`${name} `));
}

/** Claude Code has one lifetime for its sessions, and another for their sub-agents. */
export const hasSettingForSubAgents = (agent: string | undefined): boolean => agentWithSetting(agent) === 'Claude Code';

export const SETTING_KEY = 'longer-lifetime';

/**
 * The setting is a fix if it lowers the bill. It makes every write dearer, also in sessions with no pause, so an overview
 * decides this again for all of an agent's sessions together.
 */
export function withSettingDecided<One extends Item>(item: One): One {
  const { savingIfLonger = 0 } = item;
  return savingIfLonger > 0
    ? { ...item, status: 'fix', reason: 'setting', saving: savingIfLonger }
    : { ...item, status: 'accepted', reason: 'pause', saving: undefined };
}
