import type { Item, LoggedItem } from '../../account/item';
import type { RequestLoss } from '../../account/loss';
import type { Request } from '../../analysis/model';
import type { Reading } from '../../reading/reading';
import { namesIn } from '../../replay/changes';
import { date } from '../../util/date';
import { clock, dateAndClock } from '../figures';
import {
  applicationFinder,
  type Conversation,
  conversationIdOf,
  type Group,
  groupRequests,
  turnIdOf,
} from '../grouping';
import { linesOfReading, type ListLine } from '../words/list';
import { parseRowId } from './row-id';

/** What a request that opens a conversation could have read from another one. */
export interface Repeat extends RequestLoss {
  earlier: Request;
}

/** Looks up the requests, groups and findings of a reading by the ids that the view uses. */
export class Catalogue {
  readonly conversations: Conversation[];
  /** The groups that have no turns: the single calls, and then the side calls. */
  readonly otherGroups: Group[];
  readonly lines: ListLine<LoggedItem>[];
  readonly applicationIndexOf: (request: Request) => number | undefined;
  private readonly spansDays: boolean;
  private readonly byLine: Request[] = [];
  private readonly repeats = new Map<Request, Repeat>();
  private readonly otherGroupOf = new Map<Request, Group>();
  private readonly groups = new Map<string, Group>();

  constructor(readonly reading: Reading) {
    const { conversations, singleCalls, sideCalls } = groupRequests(reading);
    this.conversations = conversations;
    this.otherGroups = sideCalls ? [...singleCalls, sideCalls] : singleCalls;
    this.applicationIndexOf = applicationFinder(reading);
    for (const request of reading.requests) this.byLine[request.line] = request;
    this.lines = linesOfReading(reading);
    for (const { line, loss } of reading.items.flatMap(({ shares, story }) => (story.divergence ? shares : []))) {
      const [request, earlier] = [this.byLine[line], this.byLine[loss?.sourceLine ?? 0]];
      if (loss && request?.outline && !request.previous && earlier?.outline)
        this.repeats.set(request, { ...loss, earlier });
    }
    for (const conversation of this.conversations) {
      this.groups.set(conversation.id, conversation);
      for (const turn of conversation.turns) this.groups.set(turn.id, turn);
    }
    for (const group of this.otherGroups) {
      this.groups.set(group.id, group);
      for (const request of group.requests) this.otherGroupOf.set(request, group);
    }
    const hasTime = ({ exchange }: Request): boolean => exchange.time !== undefined;
    const [first, last] = [reading.requests.find(hasTime), reading.requests.findLast(hasTime)];
    this.spansDays = date(first?.exchange.time ?? 0) !== date(last?.exchange.time ?? 0);
  }

  /** The time of day, after the month and the day where the log spans days. */
  timeOf({ exchange: { time } }: Request): string {
    return this.spansDays ? dateAndClock(time).slice('2026-'.length) : clock(time);
  }

  /** The groups that a request is in, from the outside in. */
  groupsOf(request: Request): Group[] {
    const turn = this.group(turnIdOf(request));
    return (turn ? [this.group(conversationIdOf(request)), turn] : [this.otherGroupOf.get(request)]).filter(
      (group) => !!group,
    );
  }

  /** Whether it has no turn above it, to show the user's words. */
  standsAlone(request: Request): boolean {
    return this.otherGroupOf.has(request);
  }

  requestAt(line: number): Request | undefined {
    return this.byLine[line];
  }

  /** The request of a request's row, or of a row below it. */
  requestOf(id: string): Request | undefined {
    return this.requestAt(parseRowId(id)?.line ?? 0);
  }

  group(id: string): Group | undefined {
    return this.groups.get(id);
  }

  /** The first item that a request is part of, or the one with this key. */
  lineAt(line: number, key?: string): ListLine<LoggedItem> | undefined {
    const hasKey = (item: Item): boolean =>
      key === undefined || item.key === key || item.evidence.some((one) => one.key === key);
    return this.lines.find(({ item }) => hasKey(item) && (item.example.line === line || item.lines.includes(line)));
  }

  /**
   * The item with this id. As a log grows, a step can gain or lose a change, and a finding can become part of a step.
   * The id then names the item that has taken its place.
   */
  line(id: string): ListLine<LoggedItem> | undefined {
    const [name = '', where = ''] = id.split('@');
    const parts = [where, ...name.split(/[+,=]/)];
    const takesItsPlace = ({ item }: ListLine<LoggedItem>): boolean =>
      item.evidence.some(
        ({ key, cause }) => parts.includes(key) || (cause === name && item.lines.includes(Number(where))),
      ) ||
      (item.id.endsWith(`@${where}`) && namesIn(item.step?.changes ?? {}).some((change) => parts.includes(change)));
    return id ? (this.lines.find(({ item }) => item.id === id) ?? this.lines.find(takesItsPlace)) : undefined;
  }

  /** The step that makes these changes, or some of them, in the application of the request at this line. */
  stepFor(line: number, signature: string): ListLine<LoggedItem> | undefined {
    const [firstLine] = this.reading.plan?.applications.find(({ logLines }) => logLines.includes(line))?.logLines ?? [];
    return this.line(`${signature}@${firstLine}`);
  }

  /** For a request that opens a conversation: what it could have read from another one. */
  repeatOf(request: Request): Repeat | undefined {
    return this.repeats.get(request);
  }
}
