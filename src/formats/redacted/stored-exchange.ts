import * as z from 'zod/mini';
import {
  type Billing,
  type Counts,
  type ExtraPass,
  type MissReason,
  type PartialUsage,
  type PriceTerms,
  TIERS,
  type Usage,
} from '../../apis/outcome';
import type { Exchange } from '../exchange';
import { flag, number, objectOf, type Schemas, text, tokens } from './schemas';
import { storedHistory } from './stored-history';

// Users keep these logs, so a name here never changes, and a new field is optional.

/** What a line holds under `exchange`. The API and the time stand beside it. */
export type StoredExchange = Omit<Exchange, 'span' | 'revision' | 'api' | 'time' | 'masked' | 'url'> & {
  /** The exchange's `masked`. */
  redacted?: boolean;
};

const counts: Schemas<Counts> = { input: tokens, cacheWrite: tokens, cacheRead: tokens };

const billing: Schemas<Billing> = {
  output: number,
  billed: number,
  freeTokens: number,
  terms: z.optional(
    objectOf<PriceTerms>({ tier: z.optional(z.enum(TIERS)), isFast: flag, isUsOnly: flag, isFallback: flag }),
  ),
  extraPasses: z.optional(
    z.array(
      objectOf<ExtraPass>({
        ...counts,
        kind: z.enum(['compaction', 'advisor', 'declined']),
        model: text,
        cacheWrite1h: number,
        output: number,
      }),
    ),
  ),
};

const usage = objectOf<Usage>({
  ...counts,
  ...billing,
  cacheWrite1h: number,
  unloggedWrite: z.optional(z.enum(['in-input', 'apart'])),
  source: z.enum(['logged', 'joined', 'estimated']),
  passes: z.optional(
    z.union([z.object({ first: z.object(counts), last: z.object(counts) }), z.literal('not-itemised')]),
  ),
});

const partialUsage = objectOf<PartialUsage>({
  ...billing,
  prompt: number,
  input: number,
  cacheWrite: number,
  cacheRead: number,
  readIsAbsent: z.boolean(),
});

const missReason = objectOf<MissReason>({
  type: z.string(),
  tokens: number,
  changed: z.optional(z.enum(['tools', 'system', 'messages', 'model', 'settings', 'compaction'])),
});

export const storedExchange = objectOf<StoredExchange>({
  id: text,
  model: text,
  host: text,
  account: text,
  service: text,
  betas: text,
  sessionId: text,
  onlyStores: flag,
  conversationId: text,
  conversationName: text,
  turnId: text,
  side: flag,
  redacted: flag,
  normalised: flag,
  digests: z.optional(z.object({ tools: text, system: text })),
  history: z.optional(storedHistory),
  inheritedTokens: number,
  usage: z.optional(usage),
  partialUsage: z.optional(partialUsage),
  failed: flag,
  responseId: text,
  responseModel: text,
  servedBy: text,
  replyKey: text,
  missReason: z.optional(missReason),
  clearedByServer: flag,
  compactsHistory: flag,
  thinkingDroppedByServer: flag,
  reasoned: flag,
});
