import type { Usage } from '../apis/outcome';
import type { Segment } from '../apis/terms';
import type { Prompt } from '../prompt/prompt';
import type { PricedPass } from '../providers/cost';
import type { OutlinedRequest } from '../providers/outlined-request';
import type { Rates } from '../providers/rates';
import type { Remedy } from '../providers/remedy';
import type { JsonPath } from '../util/json';
import type { SurvivedPauses } from './cache';
import type { Blame, Cause } from './causes/cause-table';
import type { Circumstance } from './circumstance';

/** Reads a request's prompt back from disk. */
export type PromptSource = (request: OutlinedRequest) => Prompt;

export type Verdict = 'failed' | 'break' | 'uncached' | 'first' | 'hit' | 'unknown';

/** A character in a prompt: the block within its segment, the path within the block, and a UTF-16 index. */
export interface Position {
  segment: Segment | 'model' | 'settings' | 'billing';
  block: number;
  inner: JsonPath;
  index: number;
}

/** A `Position` with this index points at the last key of its `inner` path, and not into that key's value. */
export const AT_KEY = -1;

/** What changed at a divergence, as far as a sentence about it needs to know. */
export interface ChangeDetails {
  /** `digest`: the log lacks the segment, and only the producer's digest of it has changed. */
  change: 'edited' | 'removed' | 'added' | 'reordered' | 'digest';
  /** The tool that changed, or the name in front of a volatile value. */
  name?: string;
  /** A volatile value in each of the two requests. */
  values?: [before: string, after: string];
  /** The words on the value's line, just before it and just after it. */
  beside?: [before: string, after: string];
  removedTools?: string[];
  addedTools?: string[];
  removedMessages?: number;
  addedMessages?: number;
  /** The last block of the earlier request is now the last of this one, with the new messages before it. */
  movedToEnd?: boolean;
}

/** A place where a prompt differs from its predecessor's. */
export interface Divergence extends ChangeDetails {
  segment: Segment | 'model' | 'settings';
  cause: Cause;
  path: string;
  /** The path of the tool, system block or message that it is in. */
  item: string;
  /** In code points, within the string at `path`. */
  offset: number | undefined;
  /** The text that both sides have just before it, and what each has from there. */
  lead: string;
  before: string;
  after: string;
  /** For a change within a string: more of the text before it than `lead`, across lines. */
  context?: string;
  /** Undefined where the log shows that a segment changed, but not where. */
  positions: { before: Position; after: Position } | undefined;
  /** How many of the predecessor's blocks come before it, counted from the first tool. */
  blocksBefore: number;
  /** Identifies what changed. It is the same for the same change in any request and any log. */
  subject: string;
  /** The setting that changed is the cache key. */
  isCacheKey?: boolean;
  /** It lies within a credential, so both sides are shown as dots. */
  isMasked?: boolean;
  /** A further change in this segment, which would still break the cache once this one is fixed. */
  further?: Divergence;
}

/** The part of a compaction in which a request changes its tools or its system prompt on purpose. */
export type CompactionStage = 'summary-request' | 'after-compaction';

export interface Break {
  cause: Cause;
  blame: Blame;
  /** Undefined if the first divergence is the cause, or if the miss is unexplained. */
  circumstance: Circumstance | undefined;
  /** Whether logged usage shows the break, or only the cache rules do. */
  evidence: 'confirmed' | 'predicted';
  /** Whether `lostTokens` rests on an estimate for this request or its predecessor. */
  estimated: boolean;
  lostTokens: number | undefined;
  /** In dollars: what those tokens cost above a read. */
  wasted: number | undefined;
  /** For a miss with no cause: whether the times show that the entry should still have been there. */
  hadTimeLeft: boolean;
  divergences: Divergence[];
  /** The path of the block on which the read ended, if it read anything. */
  readEndedAt: string | undefined;

  compactionStage: CompactionStage | undefined;
}

/** A request with its place in the log. */
export interface NumberedRequest extends OutlinedRequest {
  /** From 1, in order of start time. */
  readonly number: number;
  readonly line: number;
  /** The revision that its exchange had when it was numbered, to tell whether that has been amended since. */
  readonly revision: number | undefined;
  readonly failed: boolean;
}

/** A request with its place in its conversation. */
export interface LinkedRequest extends NumberedRequest {
  /** The number of the request that it goes on from. */
  readonly previousNumber: number | undefined;
  /** The lines of the requests that open its conversation, and its turn. */
  readonly conversationLine: number;
  readonly turnLine: number;
  /** The number of message blocks with which its turn began. */
  readonly turnStart: number;
  /** Tokens per byte, by its own usage. */
  readonly measuredScale: number | undefined;
}

/** The tokens that a request used, and their rates. */
export interface Metering {
  /** Turns its block sizes into tokens. */
  readonly tokensPerByte: number;
  /** Its usage by the log. Undefined if the log does not say what it read. */
  readonly measured: Usage | undefined;
  /** The usage to report: `measured`, with estimates for whatever the log lacks. */
  readonly usage: Usage | undefined;
  /** The number of blocks that it read from the cache, where that can be told. */
  readonly blocksRead: number | undefined;
  readonly rates: Rates | undefined;
  readonly extraPasses: readonly PricedPass[];
}

/** What a request left in the cache for its successor. */
export interface CachedPrefix {
  readonly tokens: number;
  /** Whether `tokens` is a logged count, and not an estimate. */
  readonly measured: boolean;
  /** The key of its last entry in the model of the cache. */
  readonly key: number | undefined;
  /** In milliseconds. */
  readonly lifetime: number;
}

/** A request with its verdict. */
export interface Request extends LinkedRequest, Metering {
  readonly previous: Request | undefined;
  /** Milliseconds since its predecessor's entry was last written or read. */
  readonly idle: number | undefined;
  readonly cached: CachedPrefix | undefined;
  /** The size of the first prompt of its turn. */
  readonly turnOpeningTokens: number | undefined;
  /** Whether an earlier reply in its turn held reasoning. */
  readonly followsReasoning: boolean;
  /** The number of the request whose last entry this one read. */
  readonly readFrom: number | undefined;
  readonly cost: number | undefined;
  readonly verdict: Verdict;
  readonly break: Break | undefined;
}

export type Broken = Request & { break: Break; previous: Request };

export function isBroken(request: Request): request is Broken {
  return request.break !== undefined;
}

/** The two requests that show a finding best, and where they diverge. */
export interface Example {
  earlier: Request;
  request: Request;
  divergence: Divergence | undefined;
}

interface FindingBase {
  /** A hash of its cause and of what changed. It is the same in every log, and holds no prompt text. */
  key: string;
  blame: Blame;
  requests: [Request, ...Request[]];
  example: Example;
  lostTokens: number | undefined;
  /** In dollars. */
  wasted: number | undefined;
  estimated: boolean;
  /** It lost too little to act on. */
  isMinor: boolean;
}

/** What misses with no cause in the prompts have in common, which points to a likely one. */
export type MissPattern = (
  | { kind: 'system-message' | 'crowded-server' }
  | { kind: 'crowded-key'; field: string }
  | { kind: 'pinned'; tokens: number }
  | { kind: 'pass-markers-on'; field: string; lost: 'all' | 'last' | 'on-system-message' }
  | Exclude<Remedy, { kind: 'pass-markers-on' }>
) & {
  /** The remedy is a change to the program's own requests, which the host is documented to need. */
  isInRequests: boolean;
};

/** Breaks that one fix would cure. */
export interface BreakFinding extends FindingBase {
  kind: 'breaks';
  cause: Cause;
  broken: [Broken, ...Broken[]];
  example: Example & { request: Broken };
  /** How many turns have such a break, out of all turns of those conversations but their first. */
  turns: { broken: number; of: number };
  /** The breaks in which the same change came after another cause. */
  hiddenIn: Broken[];
}

/** A change that never caused a break, because another cause always came first. Its own loss is 0. */
export interface HiddenFinding extends FindingBase {
  kind: 'hidden';
  cause: Cause;
  example: Example & { divergence: Divergence };
  hiddenIn: Broken[];
}

/** A change that lost nothing only by luck: nothing or little was cached, or an earlier run had left an entry. */
export interface LatentFinding extends FindingBase {
  kind: 'latent';
  cause: Cause;
  because: 'too-short' | 'no-breakpoints' | 'little-behind' | 'read-from-elsewhere';
}

export type Finding = BreakFinding | HiddenFinding | LatentFinding;

export interface Totals {
  requests: number;
  breaks: number;
  cost: number | undefined;
  wasted: number | undefined;
  lostTokens: number | undefined;
  input: number | undefined;
  cacheWrite: number | undefined;
  cacheRead: number | undefined;
  /** Requests that were answered, but whose usage is estimated, unknown, or has no price. */
  estimated: number;
  unknown: number;
  unpriced: number;
  /** Requests whose cost leaves out their output, and those of them that do have usage in the log. */
  withoutOutput: number;
  loggedWithoutOutput: number;
}

export interface Analysis {
  requests: Request[];
  broken: Broken[];
  findings: Finding[];
  totals: Totals;
  /** By request number: how many requests go on from it, directly or not. */
  followers: ArrayLike<number>;
  survivedPauses: SurvivedPauses;
}

/** The first divergence of each segment, and then the further ones. */
export function withFurther(divergences: readonly Divergence[]): Divergence[] {
  return [...divergences, ...divergences.flatMap((divergence) => divergence.further ?? [])];
}
