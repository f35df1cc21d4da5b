import type { Request } from '../analysis/model';
import type { Segment, Ttl } from '../apis/terms';
import type { HashedBlock } from '../prompt/block';
import { dependableLifetimeOf } from '../providers/cache-rules';
import type { Outline } from '../providers/outlined-request';

/** A request whose whole prompt is in the log. */
export type WholeRequest = Request & { outline: Outline };

export const isWhole = (request: Request): request is WholeRequest => request.outline?.cut === false;

// A level says how widely a text is shared. With the levels in order, each can be read along with all before it.
//
//     You are a support bot.      FIXED
//     You are talking to Alice.   OWN
//     It is 09:14.                CHANGING
//     Refunds take five days. …   FIXED
//     Acme ships from Leeds. …    1, since a group of conversations has it. A group within that would be 2.

/** All conversations of the application have it. */
export const FIXED = 0;
/** Only one conversation has it. */
export const OWN = 100;
/** It is in the system prompt, and differs between the requests of one conversation. */
export const CHANGING = 101;

/** A line of a text. In a very long line, each sentence counts as one. */
export interface Line {
  readonly text: string;
  /** The line breaks after it. */
  readonly gap: string;
  /** A hash of `text`. */
  readonly key: number;
  /** Equal to `key`, except that for a repeated line, such as `"ok": true`, it also depends on the line before. */
  readonly id: number;
  /** In bytes, with the gap. */
  readonly size: number;
  /** That of its section, since a section moves as a whole. */
  readonly level: number;
  /** By itself it is the same everywhere, like a label above a value. */
  readonly isFixedByItself: boolean;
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
  /** For a block with no lines, such as an image. Undefined means OWN. */
  readonly level?: number;
  /** It is sent after the last breakpoint, and never again. */
  readonly isSentOnce?: boolean;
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
  /** The same for a request with no predecessor and all that go on from it. A side call is a conversation of its own. */
  readonly conversation: number;
  /** How many blocks at the start of its messages are examples, which other conversations have too. */
  readonly examples: number;
  /** Only for a program that sends its whole history as one message. */
  readonly transcript?: Transcript;
  /** When it is sent, in epoch milliseconds. */
  readonly time: number | undefined;
  /** The logged requests whose settings, cache key and host it uses. At first, each is its own. */
  readonly settingsFrom: Request;
  readonly cacheKeyFrom: Request;
  readonly hostFrom: Request;
  /** It tells a host that would store the whole prompt unasked to store only at its breakpoints. */
  readonly storesOnlyAtMarks: boolean;
  /** Where the log lacks the prompt, the draft has no blocks. Its one entry then has this lifetime. */
  readonly ttlWithoutPrompt?: Ttl;
}

/** A history that is written out in one block. Lines are counted from the block's end, which no change moves. */
export interface Transcript {
  /** The index of that block among the messages. */
  readonly block: number;
  /** The index of the draft whose transcript it goes on from. */
  readonly earlier: number | undefined;
  /** The lines after the history, such as the current page. */
  readonly closingLines: number;
  /** The lines after those that the earlier transcript had, with the closing ones. */
  readonly newLines: number;
  /** Old steps of the earlier transcript are gone. */
  readonly dropsSteps: boolean;
}

export const textOf = (lines: readonly Line[]): string => lines.map(({ text, gap }) => text + gap).join('');

export const sizeOf = (parts: readonly { size: number }[]): number => parts.reduce((sum, { size }) => sum + size, 0);

export const sizeOfDraft = ({ tools, system, messages }: Draft): number =>
  sizeOf(tools) + sizeOf(system) + sizeOf(messages);

/** The indexes at which the user's first message starts and ends. It comes after any examples. */
export function openingOf({ messages, examples }: Draft): [start: number, end: number] {
  let end = examples;
  while (messages[end]?.assistant === false) end++;
  return [examples, end];
}

/** The system prompt, any examples, and the user's first message. */
export const startBlocksOf = (draft: Draft): Block[] => [
  ...draft.system,
  ...draft.messages.slice(0, openingOf(draft)[1]),
];

/** The index of the first block of the model's last reply, or 0 if there is none. */
export function lastReplyStart(messages: readonly Block[]): number {
  let start = messages.findLastIndex(({ assistant }) => assistant);
  while (messages[start - 1]?.assistant) start--;
  return Math.max(0, start);
}

/** Changes drafts in order, so that each can build on what became of its predecessor. */
export function inOrder(
  drafts: readonly Draft[],
  change: (draft: Draft, previous: Draft | undefined, index: number) => Draft,
): Draft[] {
  const changed: Draft[] = [];
  for (const [index, draft] of drafts.entries()) changed.push(change(draft, changed[draft.previous ?? -1], index));
  return changed;
}

/** Whether there are several conversations, and each starts only after the entries of the one before it have expired. */
export function isSparse(drafts: readonly Draft[]): boolean {
  const starts = drafts.flatMap(({ request, time = 0 }, index) =>
    request.previous || index === 0
      ? []
      : time - (drafts[index - 1]?.time ?? time) > dependableLifetimeOf(request.rules),
  );
  return starts.length > 1 && starts.every(Boolean);
}
