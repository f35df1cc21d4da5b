import type { Segment, Ttl } from '../apis/terms';
import type { Request } from '../analysis/model';
import type { HashedBlock } from '../prompt/block';
import type { Outline } from '../providers/outlined-request';

/** A request whose whole prompt is in the log. */
export type WholeRequest = Request & { outline: Outline };

export const isWhole = (request: Request): request is WholeRequest => request.outline?.cut === false;

/** A line of a text. In a very long line, each sentence counts as one. */
export interface Line {
  readonly text: string;
  /** The line breaks after it. */
  readonly gap: string;
  /** A hash of `text`. */
  readonly key: number;
  /** In bytes, with the gap. */
  readonly size: number;
}

/** A block of a logged request, by its index in its segment. */
export interface Origin {
  readonly request: WholeRequest;
  readonly segment: Segment;
  readonly index: number;
}

/** A tool, or a part of the system prompt or of a message. It has its text only where a change may need that. */
export interface Block extends Pick<HashedBlock, 'key' | 'size' | 'kind' | 'assistant'> {
  /**
   * The logged block that it is, or whose place it takes. Several blocks in a row can take the place of one.
   * Undefined for text that is added: it joins the system prompt, or the user's message in which it stands.
   */
  readonly origin: Origin | undefined;
  readonly lines?: readonly Line[];
  /** Its text is `lines`, and not the origin's. For a tool's result, that is the new text of the result. */
  readonly isRewritten?: boolean;
  /** It stands in a field of plain text, such as `instructions`. Without this, such text is sent as a message. */
  readonly isInTextField?: boolean;
  /** The lifetime of the breakpoint that ends it, if one does. */
  readonly mark?: Ttl;
}

/** A request as it could be sent. A change takes drafts and gives drafts, and the replay and the rewriting read them. */
export interface Draft extends Readonly<Record<Segment, readonly Block[]>> {
  readonly request: Request;
  /** The index of the draft that it goes on from. */
  readonly previous: number | undefined;
  /** When it is sent, in epoch milliseconds. */
  readonly time: number | undefined;
  /** The logged requests whose settings, cache key and host it uses. At first, each is its own. */
  readonly settingsOf: Request;
  readonly cacheKeyOf: Request;
  readonly hostOf: Request;
  /** It tells a host that would store the whole prompt unasked to store only at its breakpoints. */
  readonly storesOnlyAtMarks: boolean;
}

export const textOf = (lines: readonly Line[]): string => lines.map(({ text, gap }) => text + gap).join('');
