import { t } from '@vscode/l10n';
import type { Request } from '../analysis/model';
import { promptTokensOf } from '../apis/outcome';
import type { Reading } from '../reading/reading';
import { groupBy } from '../util/maps';
import { SIDE_CALLS } from './view/state';
import { nameFromLog, printable } from './visible-text';
import { applicationNames } from './words/applications';

/** Fewer than this are shown as conversations. */
const MIN_SINGLE_CALLS = 3;

/** Requests that are shown under one heading: a conversation, a turn, single calls or the side calls. */
export interface Group {
  id: string;
  title: string;
  /** The user's words, or another line of plain text to go with the title. */
  text: string;
  requests: Request[];
}

export const conversationIdOf = (request: Request): string => `c${request.conversationLine}`;
export const turnIdOf = (request: Request): string => `t${request.turnLine}`;

export function userWordsOf({ outline, exchange }: Request): string {
  return printable(outline?.ask ?? exchange.history?.ask ?? '');
}

type Members = [Request, ...Request[]];

// Titles and texts are getters, because few of a long log's groups are ever shown.

class Turn implements Group {
  readonly id: string;

  constructor(
    readonly requests: Members,
    private readonly number: number,
  ) {
    this.id = turnIdOf(requests[0]);
  }

  get title(): string {
    return t('Turn {0}', this.number);
  }

  get text(): string {
    return userWordsOf(this.requests[0]);
  }
}

export class Conversation implements Group {
  readonly id: string;
  readonly turns: Group[];

  constructor(
    readonly requests: Members,
    private readonly number: number,
  ) {
    this.id = conversationIdOf(requests[0]);
    const turns = groupBy(requests, (request) => request.turnLine);
    this.turns = [...turns.values()].map((members, index) => new Turn(members, index + 1));
  }

  get title(): string {
    const name = this.requests[0].exchange.conversationName;
    return name === undefined ? t('Conversation {0}', this.number) : nameFromLog(name);
  }

  get text(): string {
    return this.requests[0].exchange.conversationName === undefined ? userWordsOf(this.requests[0]) : '';
  }
}

/**
 * A side call is a small job beside the agent's work, such as naming the chat: a conversation of one uncached request
 * that has no tools or is too short to be cached.
 */
function isSideCall(members: Members): boolean {
  const { usage, outline, rules, verdict } = members[0];
  if (members.length > 1 || verdict !== 'uncached' || !usage || !outline) return false;
  return outline.tools.length === 0 || promptTokensOf(usage) < rules.minimumTokens;
}

export interface Grouping {
  conversations: Conversation[];
  /** For each application: its conversations of one request, which have no turns to show. */
  singleCalls: Group[];
  /** They would otherwise bury the conversations. */
  sideCalls: Group | undefined;
}

/** The index of a request's application in the plan. A failed request has that of its conversation. */
export function applicationFinder({ plan }: Reading): (request: Request) => number | undefined {
  const byLine = new Map(
    plan?.applications.flatMap(({ logLines }, index) => logLines.map((line) => [line, index] as const)),
  );
  return ({ line, conversationLine }) => byLine.get(line) ?? byLine.get(conversationLine);
}

/** Without `quotes`, the single calls are named with no text from the log. */
export function groupRequests(reading: Reading, quotes = true): Grouping {
  const all = [...groupBy(reading.requests, (request) => request.conversationLine).values()];
  const hasMainWork = !all.every(isSideCall);
  const side = hasMainWork ? all.filter(isSideCall).flat() : [];
  const main = hasMainWork ? all.filter((members) => !isSideCall(members)) : all;

  const names = applicationNames(reading.plan?.applications ?? [], quotes);
  const alone = main.flatMap((members) => (members.length === 1 && !members[0].break ? members : []));
  const singleCalls = [...groupBy(alone, applicationFinder(reading))]
    .filter(([, requests]) => requests.length >= MIN_SINGLE_CALLS)
    .map(([index = -1, requests]) => ({
      id: `s${requests[0].line}`,
      title: t('Single calls'),
      text: (names.length > 1 && names[index]) || '',
      requests,
    }));
  const single = new Set(singleCalls.flatMap(({ requests }) => requests));

  return {
    conversations: main
      .filter(([first]) => !single.has(first))
      .map((members, index) => new Conversation(members, index + 1)),
    singleCalls,
    sideCalls:
      side.length > 0
        ? { id: SIDE_CALLS, title: t('Side calls'), text: t('small and uncached'), requests: side }
        : undefined,
  };
}
