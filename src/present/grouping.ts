import { t } from '@vscode/l10n';
import type { Request } from '../analysis/model';
import { promptTokensOf } from '../formats/exchange';
import { groupBy } from '../log/maps';
import { SIDE_CALLS } from './view/state';
import { nameFromLog, tame } from './visible-text';

export interface Group {
  id: string;
  title: string;
  /** The user's words, or another line of plain text to go with the title. */
  text: string;
  requests: Request[];
}

export interface Conversation extends Group {
  turns: Group[];
}

export const conversationIdOf = (request: Request): string => `c${request.opener.line}`;
export const turnIdOf = (request: Request): string => `t${request.turnOpener.line}`;

function askOf({ outline, exchange }: Request): string | undefined {
  const ask = outline?.ask ?? exchange.history?.ask;
  return ask && tame(ask);
}

/** A call on its own that never touched the cache, and is too small or too bare to be an agent's. */
function isSideCall([only, ...others]: [Request, ...Request[]]): boolean {
  const { usage, outline, verdict } = only;
  if (others.length > 0 || verdict !== 'uncached' || !usage || !outline) return false;
  return outline.tools.length === 0 || promptTokensOf(usage) < outline.rules.minimumTokens;
}

/** The log's conversations with their turns, and the side calls that would otherwise bury them. */
export function groupRequests(requests: readonly Request[]): {
  conversations: Conversation[];
  sideCalls: Group | undefined;
} {
  const all = [...groupBy(requests, (request) => request.opener).values()];
  const main = all.filter((members) => !isSideCall(members));
  const side = main.length === 0 ? [] : all.filter(isSideCall).flat();

  const conversations = (main.length === 0 ? all : main).map((members, index) => {
    const [first] = members;
    const name = first.exchange.conversationName;
    const turns = [...groupBy(members, (request) => request.turnOpener).values()].map((turn, number) => ({
      id: turnIdOf(turn[0]),
      title: t('Turn {0}', number + 1),
      text: askOf(turn[0]) ?? '',
      requests: turn,
    }));
    return {
      id: conversationIdOf(first),
      title: name === undefined ? t('Conversation {0}', index + 1) : nameFromLog(name),
      text: name === undefined ? (askOf(first) ?? '') : '',
      requests: members,
      turns,
    };
  });
  const sideCalls =
    side.length > 0
      ? { id: SIDE_CALLS, title: t('Side calls'), text: t('small and uncached'), requests: side }
      : undefined;
  return { conversations, sideCalls };
}
