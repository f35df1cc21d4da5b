import { type Counts, firstPassOf, type PartialUsage, promptTokensOf, type Usage } from '../../apis/outcome';
import type { CacheRules } from '../../providers/cache-rules';
import type { PricedPass } from '../../providers/cost';
import type { PriceList, Rates } from '../../providers/rates';
import type { LinkedRequest, Metering } from '../model';
import { neverCachedSize, wholeLength } from '../prefix';
import { type ModelUsage, withReadOutOfInput } from '../whole-log-facts';
import type { CacheAccess } from './cache-model';

const NO_PASSES: readonly PricedPass[] = [];

/** Works out what a request used: from the log, and by the rules for what the log lacks. */
export function meter(
  request: LinkedRequest,
  access: CacheAccess | undefined,
  tokensPerByte: number,
  modelUsage: ModelUsage | undefined,
  prices: PriceList,
): Metering {
  const { exchange, rules } = request;
  const measured =
    withReadOutOfInput(exchange, modelUsage) ??
    withAbsentReadAsZero(exchange.partialUsage, modelUsage) ??
    withEstimatedInput(request, access, tokensPerByte);
  const usage = measured ? (access?.complete(measured) ?? measured) : estimate(request, access, tokensPerByte);

  const { model, responseModel, host, time } = exchange;
  const ratesOf = (counts: Counts, ownModel?: string): Rates | undefined => {
    const names = { model: ownModel ?? model, responseModel: ownModel ?? responseModel };
    return prices.ratesFor({ host, time, terms: usage?.terms, ...names }, promptTokensOf(counts));
  };
  const listRates = usage && ratesOf(firstPassOf(usage));
  return {
    tokensPerByte,
    measured,
    usage,
    blocksRead: measured ? access?.blocksReadBy(firstPassOf(measured).cacheRead) : access?.predictedRead,
    rates: listRates && withWriteRates(listRates, rules),
    extraPasses: usage?.extraPasses?.map((pass) => ({ pass, rates: ratesOf(pass, pass.model) })) ?? NO_PASSES,
  };
}

function withWriteRates(rates: Rates, { writeRateFactors: factors }: CacheRules): Rates {
  const write = rates.cacheWrite5m;
  return factors ? { ...rates, cacheWrite5m: write * factors.usual, cacheWrite1h: write * factors.longer } : rates;
}

/** Some hosts leave out a read count of 0. That is assumed for a model whose usage has reads, but never a read of 0. */
function withAbsentReadAsZero(
  partial: PartialUsage | undefined,
  modelUsage: ModelUsage | undefined,
): Usage | undefined {
  if (!partial?.readIsAbsent || partial.prompt === undefined || !modelUsage?.reads || modelUsage.logsZeroReads)
    return undefined;
  return withBillingOf(partial, {
    input: partial.prompt,
    cacheWrite: 0,
    cacheRead: 0,
    unloggedWrite: 'in-input',
    source: 'logged',
  });
}

/**
 * For usage that has the read count but not the prompt's size. The read decides the verdict, so it counts as measured.
 */
function withEstimatedInput(
  { exchange, outline }: LinkedRequest,
  access: CacheAccess | undefined,
  tokensPerByte: number,
): Usage | undefined {
  const { cacheRead, cacheWrite } = exchange.partialUsage ?? {};
  if (cacheRead === undefined || !access || !outline) return undefined;
  const whole = access.tokensBetween(0, wholeLength(outline)) + neverCachedTokens(outline, tokensPerByte);
  return withBillingOf(exchange.partialUsage, {
    input: Math.max(0, whole - cacheRead - (cacheWrite ?? 0)),
    cacheWrite: cacheWrite ?? 0,
    cacheRead,
    unloggedWrite: cacheWrite === undefined ? 'in-input' : undefined,
    source: 'estimated',
  });
}

function neverCachedTokens(outline: LinkedRequest['outline'], tokensPerByte: number): number {
  return outline ? Math.round(neverCachedSize(outline) * tokensPerByte) : 0;
}

function withBillingOf(partial: PartialUsage | undefined, usage: Usage): Usage {
  const { output, billed, freeTokens, terms, extraPasses } = partial ?? {};
  return { ...usage, output, billed, freeTokens, terms, extraPasses };
}

/** The counts that the log does have stay as they are, and the rules fill in the others. */
function estimate(
  { exchange: { partialUsage: partial }, rules, outline, failed }: LinkedRequest,
  access: CacheAccess | undefined,
  tokensPerByte: number,
): Usage | undefined {
  if (failed) return undefined;
  const predicted = rules.isPredictable ? access?.predictCounts() : undefined;
  const { prompt, input, cacheWrite: written } = partial ?? {};
  if (!predicted && (prompt ?? input) === undefined) return undefined;

  const guess = predicted
    ? { ...predicted, input: predicted.input + neverCachedTokens(outline, tokensPerByte) }
    : { input: 0, cacheWrite: 0, cacheWrite1h: 0, cacheRead: 0 };
  // The most that the read and the write can add up to, by the counts that the log has.
  let room = Infinity;
  if (prompt !== undefined) room = prompt;
  else if (input !== undefined && written === undefined) room = Math.max(0, promptTokensOf(guess) - input);
  const cacheRead = Math.max(0, Math.min(guess.cacheRead, room - (written ?? 0)));
  const cacheWrite = written ?? Math.min(guess.cacheWrite, room - cacheRead);
  return withBillingOf(partial, {
    input: input ?? (prompt === undefined ? guess.input : Math.max(0, prompt - cacheRead - cacheWrite)),
    cacheWrite,
    cacheWrite1h: Math.min(cacheWrite, guess.cacheWrite1h),
    cacheRead,
    source: 'estimated',
  });
}
