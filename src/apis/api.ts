import type { Json, JsonObject } from '../util/json';
import type { Spelling } from './canonical';
import type { LoggedCounts } from './counts';
import type { ResponseFacts } from './outcome';
import type { Segment } from './terms';
import type { Writing } from './writing';

/** The items (tools, system blocks or messages) that one field of a body gives to a segment. */
export interface Section {
  field: string;
  items: readonly Json[];
  /** The index of the first item in that field, or undefined if the field is not an array. */
  firstIndex: number | undefined;
  /** The field takes only plain text, and no blocks. */
  isTextField?: boolean;
}

export type Sections = Record<Segment, readonly Section[]>;

/** One block of an item, as the log has it. */
export interface LoggedBlock {
  /** Continues the item's path, as in `.content[2]`. */
  at: string;
  raw: Json;
}

export type BlockKind = 'tool-call' | 'tool-result' | 'thinking' | 'media' | 'other' | 'left-out';

/** The settings that some provider makes part of its cache key. */
export type Setting =
  | 'thinking'
  | 'toolChoice'
  | 'effort'
  | 'format'
  | 'verbosity'
  | 'parallelCalls'
  | 'speed'
  | 'serviceTier'
  | 'cacheKey';

/** What a body asks of the cache as a whole. */
export interface CacheOptions {
  /** A breakpoint that stands for one on the last block. */
  lastBreakpoint?: Json;
  /** The lifetime that it asks for, in milliseconds. */
  lifetime?: number;
  /** It turns off the entries that the provider would store unasked. */
  onlyAtBreakpoints?: boolean;
  /** It reads a cache that was made ahead of time, by its name. */
  namesCache?: boolean;
  /** It asks the server to keep the reasoning of earlier turns, or to drop it. */
  keepsThinking?: boolean;
  /** The end user that it names, by whom a host may pick its server. */
  user?: Json;
  /** The log leaves out any breakpoints that it set. */
  hidesBreakpoints?: boolean;
}

/** How a body points at the start of its prompt, which the server holds. */
export interface HistoryLink {
  /** Of an earlier response, a conversation or a cache. */
  id: string;
  /** The id stays the same while each request adds to what it names. */
  grows: boolean;
  /** The tools and the system prompt are held too. */
  holdsHead: boolean;
}

/** For an API whose server can hold the start of a prompt. */
export interface ServerHistory {
  linkOf(body: JsonObject): HistoryLink | undefined;
  /** Whether a later request may go on from this one's response. */
  isKept(body: JsonObject): boolean;
  /** It only fills the cache, so that its response has no reply. */
  isWarmUp?(body: JsonObject): boolean;
  /** The reverse of `replyOf`, for a server that keeps replies. */
  responseWith?(reply: Json[]): JsonObject;
  /** Matches the address of a call that stores the start of a prompt, and asks for no reply. */
  readonly storeAddress?: RegExp;
}

/** How an API spells what comes back. A gateway may answer in another API's spelling than it was asked in. */
export interface ResponseSpelling {
  owns(response: JsonObject): boolean;
  /** Matches near the start of its event streams. */
  readonly streamSign: RegExp;
  /** The response that a stream adds up to. Unless `isWhole`, its text may stop after the first words. */
  foldStream(stream: string, isWhole: boolean): JsonObject;
  /** The reply, as the items that a later request would send. */
  replyOf(response: JsonObject): readonly Json[];
  factsOf(response: JsonObject): ResponseFacts;
  /** Undefined if the counts are not in this API's names. Names that others use too count only for its own call. */
  countsOf(usage: JsonObject, isOwnCall: boolean, facts?: ResponseFacts): LoggedCounts | undefined;
  /** Its count of input is only the part of the prompt that was neither read nor written. */
  readonly inputLeavesOutCache?: boolean;
}

/** How one API spells a prompt, a reply and usage. Nothing outside this folder knows those names. */
export interface Api {
  readonly name: string;
  /** Redacted logs hold it, so it never changes. */
  readonly storedName: string;
  /** Matches the address of a call that sends a prompt. The group `model` is the model, if it is named there. */
  readonly address: RegExp;
  /** Whether a body holds a prompt of this API. Plain turns of text fit several. */
  fit(body: JsonObject, model: string | undefined): 'certain' | 'possible' | 'no';

  sections(body: JsonObject): Sections;
  /** `assistant` for the model's own items, and `user` for the user's. */
  roleOf(item: Json, segment: Segment): string | undefined;
  /** The blocks of an item that the cache sees. */
  blocksOf(item: Json, segment: Segment): LoggedBlock[];
  /** A breakpoint that is set on an item as a whole, with the index of the block that it ends. */
  outerBreakpointsOf(item: Json): { index: number; value: Json }[];
  /** Takes a block in its canonical form. */
  kindOf(block: JsonObject, role: string | undefined): BlockKind | undefined;
  toolNameOf(tool: Json): string | undefined;
  /** For a call or a result, as logged in `item`: the id that ties the two together, and the tool if it is named there. */
  toolUseOf(block: Json, item: Json): { id: Json | undefined; name: string | undefined };
  readonly spelling: Spelling;
  readonly writing: Writing;
  /** By dotted path in the body. */
  readonly settings: Readonly<Record<string, Setting>>;
  cacheOptionsOf(body: JsonObject): CacheOptions;

  /** What a reply has in common with its replay in a later request. */
  replyKeyOf(reply: readonly Json[]): string | undefined;
  /** One reply is several items in a row, and not one message. */
  readonly replySpansItems?: boolean;
  /** A field of a block that is left out of its hash, and blamed only for a miss that nothing else explains. */
  readonly suspectField?: string;
  readonly history?: ServerHistory;
  readonly response: ResponseSpelling;
}
