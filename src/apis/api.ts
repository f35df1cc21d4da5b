import type { Json, JsonObject } from '../log/json';
import type { Spelling } from './canonical';

/** The parts of a prompt, in the order in which a cache reads them. */
export const SEGMENTS = ['tools', 'system', 'messages'] as const;
export type Segment = (typeof SEGMENTS)[number];

/** The items (tools, system blocks or messages) that one field of a body gives to a segment. */
export interface Section {
  field: string;
  items: readonly Json[];
  /** The index of the first item in that field, or undefined if the field is not an array. */
  firstIndex: number | undefined;
}

export type Sections = Record<Segment, readonly Section[]>;

/** One block of an item, as the log has it. */
export interface LoggedBlock {
  /** Continues the item's path, as in `.content[2]`. */
  at: string;
  raw: Json;
}

export type BlockKind = 'tool-call' | 'tool-result' | 'thinking' | 'media' | 'other' | 'left-out';

export type Ttl = '5m' | '1h';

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
}

/** How one API spells a prompt, a reply and usage. Nothing outside this folder knows those names. */
export interface Api {
  readonly name: string;
  /** Matches the address of a call that sends a prompt. The group `model` is the model, if it is named there. */
  readonly address: RegExp;
  /** Whether a body holds a prompt of this API. Plain turns of text fit several. */
  fit(body: JsonObject, model: string | undefined): 'certain' | 'possible' | 'no';

  sections(body: JsonObject): Sections;
  /** `assistant` for the model's own items, and `user` for the user's. */
  roleOf(item: Json): string | undefined;
  /** The blocks of an item that the cache sees. */
  blocksOf(item: Json, segment: Segment): LoggedBlock[];
  /** A breakpoint that is set on an item as a whole, with the index of the block that it ends. */
  outerBreakpointsOf(item: Json): { index: number; value: Json }[];
  /** Takes a block in its canonical form. */
  kindOf(block: JsonObject, role: string | undefined): BlockKind | undefined;
  toolNameOf(tool: Json): string | undefined;
  readonly spelling: Spelling;
  /** By dotted path in the body. */
  readonly settings: Readonly<Record<string, Setting>>;
  cacheOptionsOf(body: JsonObject): CacheOptions;

  /** What a reply has in common with its replay in a later request. */
  replyKeyOf(reply: readonly Json[]): string | undefined;
}
