import type { Finding, Request } from '../../analysis/model';
import { type Conversation, type Group, groupRequests } from '../grouping';
import type { Reading } from '../reading';
import { parseRowId } from './row-id';

export function findingIdOf({ cause, requests: [first] }: Finding): string {
  return `${cause}@${first.line}`;
}

/** A reading, with its requests, groups and findings found by id. */
export class Catalogue {
  readonly conversations: Conversation[];
  readonly sideCalls: Group | undefined;
  private readonly byLine: Request[] = [];
  private readonly groups = new Map<string, Group>();

  constructor(readonly reading: Reading) {
    ({ conversations: this.conversations, sideCalls: this.sideCalls } = groupRequests(reading.requests));
    for (const request of reading.requests) this.byLine[request.line] = request;
    for (const conversation of this.conversations) {
      this.groups.set(conversation.id, conversation);
      for (const turn of conversation.turns) this.groups.set(turn.id, turn);
    }
    if (this.sideCalls) this.groups.set(this.sideCalls.id, this.sideCalls);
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

  finding(id: string): Finding | undefined {
    return id ? this.reading.findings.find((finding) => findingIdOf(finding) === id) : undefined;
  }
}
