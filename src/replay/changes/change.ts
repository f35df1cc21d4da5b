import type { Cause } from '../../analysis/causes/cause-table';
import type { Divergence, Request } from '../../analysis/model';
import type { Segment, Ttl } from '../../apis/terms';
import type { Draft } from '../draft';
import type { HostBehaviour } from '../replay';
import type { TextName } from '../text-names';

export type Action = 'move' | 'hold' | 'mark' | 'lifetime' | 'stagger' | 'route' | 'lengthen';

/** An application as it was logged. */
export interface Traffic {
  readonly requests: readonly Request[];
  readonly drafts: readonly Draft[];
  readonly host: HostBehaviour;
}

/** A rule that a program could follow without knowing the future. `Value` names the ways to follow it. */
export interface Change<Value extends string = string> {
  readonly action: Action;
  /** Whether a test of the program would show the need for it, so that `check` fails on it. */
  readonly failsCheck: boolean;
  /** Whether it is the usual fix for a break of this cause, which differs there. */
  cures(cause: Cause, divergence: Divergence | undefined): boolean;
  /** The values that could make a difference here. The plainest comes first. */
  valuesFor(traffic: Traffic): Value[];
  /** Whether it only explains a loss here, and must not be advised. */
  isInadvisable?(traffic: Traffic): boolean;
  /** Gives back the very same draft where it changes nothing. */
  apply(drafts: readonly Draft[], value: Value, traffic: Traffic): readonly Draft[];
  /** What it did to one request, for the words of its step. */
  detailsOf?(before: Draft, after: Draft, drafts: readonly Draft[], traffic: Traffic): Details;
}

/** Text that a move takes out of its place. */
export interface MovedText {
  name: TextName;
  /** It differs from one request to the next, from one conversation to the next, or between groups of conversations. */
  differsBy: 'request' | 'conversation' | 'group';
  from: 'system' | 'opening';
  to: 'system' | 'opening' | 'newest';
  /** The last shared text that it goes behind. */
  goesAfter: TextName | undefined;
}

/** Where a breakpoint stands before the history. */
export interface MarkPlace {
  segment: Segment;
  /** The text that it ends. Undefined on a tool, or on a block with no text. */
  after: TextName | undefined;
  /** That text has to become a block of its own. */
  splitsBlock: boolean;
  ttl: Ttl | undefined;
}

/** What the words of a step need to know of its changes. It is plain data. */
export interface Details {
  /** The first few, and how many there are. */
  moved?: { texts: MovedText[]; count: number; behind: 'tools' | 'examples' | 'shared-text' | undefined };
  /** The fixed words above the lines that come in different orders. */
  orderedBelow?: string;
  /** A move takes away the last block of the system prompt, whose breakpoint has to stay. */
  keepsSystemMark?: boolean;
  sharedMarks?: { added: MarkPlace[]; removed: MarkPlace[] };
  /** The log is a trace, which leaves out any breakpoints that the requests had. */
  areMarksHidden?: boolean;
  historyMark?: {
    ttl: Ttl | undefined;
    /** The history had a breakpoint somewhere else. */
    replacesOne: boolean;
    /** A field at the top of the request set that one. */
    wasTopLevel: boolean;
    isBeforeTextSentOnce: boolean;
    /** Some requests add so many blocks that they need a second breakpoint. */
    needsBridge: boolean;
  };
  /** The system prompt has to start with a fixed sentence, to hold the breakpoint for the tools. */
  addsSystemText?: boolean;
  /** The text of a field such as `instructions` has to become a message. */
  leavesTextField?: boolean;
  /** The host has to be told to store only at the breakpoints. */
  storesOnlyAtMarks?: boolean;
  /** The breakpoints that get the longer lifetime, if not all do. */
  longerMarks?: MarkPlace[];
  /** Whether some requests get tools that they lacked, and whether a tool has several versions. Else only orders differ. */
  tools?: { areAdded: boolean; areEdited: boolean };
  trims?: { by: 'dropping' | 'shortening' };
  lengthened?: { tokens: number; minimum: number; added: number; after: TextName | undefined };
  /** Whether some requests share more text than all do, and whether several such groups start at once. */
  groups?: { exist: boolean; startTogether: boolean };
}

export const when = <const Value>(holds: boolean, ...values: Value[]): Value[] => (holds ? values : []);

export const isDifferent = (a: readonly Draft[], b: readonly Draft[]): boolean =>
  a.some((draft, at) => draft !== b[at]);
