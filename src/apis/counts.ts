import { asCount } from '../util/fields';
import { asString, digDotted, type Json } from '../util/json';
import { type Billing, type Counts, type Outcome, type PriceTerms, TIERS, type Usage } from './outcome';

/** Undefined is a count that is absent. `unknown` is one that is null, negative or no number. */
export type LoggedCount = number | 'unknown' | undefined;

/** Usage as one spelling has it, under neutral names. */
export interface LoggedCounts extends Billing, Pick<Usage, 'passes' | 'cacheWrite1h'> {
  /** A spelling has either the whole prompt, or the part that was neither read nor written. */
  prompt?: number;
  input?: number;
  read: LoggedCount;
  write: LoggedCount;
  /** Of prompt and output. It shows a prompt count that leaves out the cached tokens. */
  total?: number;
}

/** The first good count at these dotted paths. */
export function countAt(holder: Json | undefined, ...paths: string[]): LoggedCount {
  let found: LoggedCount;
  for (const path of paths) {
    const value = digDotted(holder, path);
    if (value === undefined) continue;
    const count = asCount(value);
    if (count !== undefined) return count;
    found = 'unknown';
  }
  return found;
}

export function numberAt(holder: Json | undefined, ...paths: string[]): number | undefined {
  return known(countAt(holder, ...paths));
}

function known(count: LoggedCount): number | undefined {
  return count === 'unknown' ? undefined : count;
}

/** What the APIs call their standard tier. */
const STANDARD_TIER = /^(?:auto|default|standard|standard_only|on[-_]demand|unspecified|)$/;
/** Google's names start with that of their field, and Vertex has `ON_DEMAND_FLEX`. */
const TIER_PREFIX = /^(?:service_tier|traffic_type|on_demand)_/;

/** Undefined for the standard tier. */
export function tierOf(logged: Json | undefined): PriceTerms['tier'] {
  const name = (asString(logged) ?? '').toLowerCase().replace(TIER_PREFIX, '');
  return STANDARD_TIER.test(name) ? undefined : (TIERS.find((tier) => tier === name) ?? 'unknown');
}

export function usageFrom(counts: LoggedCounts): Pick<Outcome, 'usage' | 'partialUsage'> {
  const { prompt, output, billed, freeTokens, terms, extraPasses, passes, cacheWrite1h } = counts;
  // No prompt is empty, so a server that says so has not counted.
  if ((prompt ?? counts.input) === 0 && !counts.read && !counts.write) return {};
  // Some servers leave a count of 0 out. Beside a count of writes, that is what an absent read means.
  const cacheRead = counts.read === undefined && typeof counts.write === 'number' ? 0 : known(counts.read);
  const written = known(counts.write);
  const split = cacheRead === undefined ? undefined : splitPrompt(counts, cacheRead, written ?? 0);
  if (cacheRead === undefined || !split) {
    const readIsAbsent = counts.read === undefined;
    return {
      partialUsage: {
        prompt,
        input: counts.input,
        cacheWrite: written,
        cacheRead: known(counts.read),
        output,
        billed,
        freeTokens,
        terms,
        extraPasses,
        readIsAbsent,
      },
    };
  }

  const { input, cacheWrite } = split;
  if (input + cacheRead + cacheWrite === 0) return {};
  const withoutPrompt = counts.write === 'unknown' ? 'apart' : undefined;
  const unloggedWrite = written !== undefined ? undefined : prompt === undefined ? withoutPrompt : 'in-input';
  return {
    usage: {
      input,
      cacheWrite,
      cacheRead,
      cacheWrite1h,
      unloggedWrite,
      output,
      source: 'logged',
      passes,
      billed,
      freeTokens,
      terms,
      extraPasses,
    },
  };
}

/** A prompt count should include what was read and written. Where the sums show that it does not, they win. */
function splitPrompt(
  { prompt, input, total, output = 0 }: LoggedCounts,
  read: number,
  write: number,
): Omit<Counts, 'cacheRead'> | undefined {
  if (prompt === undefined) return input === undefined ? undefined : { input, cacheWrite: write };
  if (prompt < read || (read > 0 && total === prompt + read + write + output))
    return { input: prompt, cacheWrite: write };
  if (prompt >= read + write) return { input: prompt - read - write, cacheWrite: write };
  // OpenRouter counts Gemini's cached tokens as both written and read. Older LiteLLM leaves the writes out.
  return { input: prompt - read, cacheWrite: write === read ? 0 : write };
}
