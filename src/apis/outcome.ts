export interface Counts {
  /** Prompt tokens that were neither read from the cache nor written to it. */
  input: number;
  cacheWrite: number;
  cacheRead: number;
}

export interface Usage extends Counts {
  /** The part of `cacheWrite` that went into one-hour entries, where the log splits it. */
  cacheWrite1h?: number;
  /** The log has a read count but none for writes, so `input` may hold some. */
  lacksWrite?: boolean;
  output?: number;
  source: 'logged' | 'joined' | 'estimated';
  /** Server tools take several passes over the prompt, and the counts above add them up. */
  passes?: { first: Counts; last: Counts } | 'not-itemised';
  /** Dollars, where a gateway says what it charged. */
  billed?: number;
  /** Batch, region and fast mode, multiplied. */
  priceFactor?: number;
}

/** What came back for a request. */
export interface Outcome {
  usage?: Usage;
  failed?: boolean;
  /** From usage that does not say how much of the prompt was cached. */
  sizes?: { prompt: number | undefined; output: number | undefined };
  /** Tells the response again when a later request replays it. */
  replyKey?: string;
  missReason?: { type: string; tokens?: number };
  clearedByServer?: boolean;
  /** The reply holds reasoning, which some servers drop when the next turn starts. */
  reasoned?: boolean;
}

export function promptTokensOf({ input, cacheWrite, cacheRead }: Counts): number {
  return input + cacheWrite + cacheRead;
}

/** A later pass of a server-tool loop reads what the first one wrote, which would hide a miss. */
export function firstPassOf(usage: Usage): Counts {
  return typeof usage.passes === 'object' ? usage.passes.first : usage;
}
