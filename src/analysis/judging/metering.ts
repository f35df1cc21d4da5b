import {
  type Billing,
  type Counts,
  firstPassOf,
  type PartialUsage,
  promptTokensOf,
  type Usage,
} from '../../apis/outcome';
import type { PricedPass } from '../../providers/cost';
import type { PriceList, Rates } from '../../providers/rates';
import type { ModelUsage } from '../hindsight';
import type { LinkedRequest, Metering } from '../model';
import { wholeLength } from '../prefix';
import type { CacheVisit } from './cache-model';

const NO_PASSES: readonly PricedPass[] = [];

/** Works out what a request used: from the log, and by the rules for what the log lacks. */
export function meter(
  request: LinkedRequest,
  visit: CacheVisit | undefined,
  tokensPerByte: number,
  seen: ModelUsage | undefined,
  prices: PriceList,
): Metering {
  const { exchange, rules, failed } = request;
  const measured =
    exchange.usage ?? withAbsentReadAsZero(exchange.partialUsage, seen) ?? withEstimatedInput(request, visit);
  const usage = measured ? (visit?.complete(measured) ?? measured) : failed ? undefined : estimate(request, visit);

  const { model, responseModel, host, time } = exchange;
  const ratesOf = (counts: Counts, ownModel?: string): Rates | undefined => {
    const names = ownModel === undefined ? { model, responseModel } : { model: ownModel };
    return prices.ratesFor({ host, time, terms: usage?.terms, ...names }, promptTokensOf(counts));
  };
  const listed = usage && ratesOf(firstPassOf(usage));
  return {
    tokensPerByte,
    measured,
    usage,
    blocksRead: measured ? visit?.blocksReadBy(firstPassOf(measured).cacheRead) : visit?.predictedRead,
    rates:
      listed && rules.writeRateFactor !== 1
        ? { ...listed, cacheWrite5m: listed.cacheWrite5m * rules.writeRateFactor }
        : listed,
    extraPasses: usage?.extraPasses?.map((pass) => ({ pass, rates: ratesOf(pass, pass.model) })) ?? NO_PASSES,
  };
}

/** Some hosts log a read only when there was one. That shows in a model that has reads, and never a read of 0. */
function withAbsentReadAsZero(partial: PartialUsage | undefined, seen: ModelUsage | undefined): Usage | undefined {
  if (!partial?.readIsAbsent || partial.prompt === undefined || !seen?.reads || seen.logsZeroReads) return undefined;
  return {
    ...billingOf(partial),
    input: partial.prompt,
    cacheWrite: 0,
    cacheRead: 0,
    unloggedWrite: 'in-input',
    source: 'logged',
  };
}

/** A read that is logged decides the verdict, also where the size of the prompt is not. */
function withEstimatedInput({ exchange, outline }: LinkedRequest, visit: CacheVisit | undefined): Usage | undefined {
  const { cacheRead, cacheWrite } = exchange.partialUsage ?? {};
  if (cacheRead === undefined || !visit || !outline) return undefined;
  return {
    ...billingOf(exchange.partialUsage),
    input: Math.max(0, visit.tokensBetween(0, wholeLength(outline)) - cacheRead - (cacheWrite ?? 0)),
    cacheWrite: cacheWrite ?? 0,
    cacheRead,
    unloggedWrite: cacheWrite === undefined ? 'in-input' : undefined,
    source: 'estimated',
  };
}

function billingOf(partial: PartialUsage | undefined): Billing {
  return { output: partial?.output, billed: partial?.billed, terms: partial?.terms, extraPasses: partial?.extraPasses };
}

/** The counts that the log does have stay as they are, and the rules fill in the others. */
function estimate(
  { exchange: { partialUsage: partial }, rules }: LinkedRequest,
  visit: CacheVisit | undefined,
): Usage | undefined {
  const predicted = rules.isPredictable ? visit?.predictCounts() : undefined;
  const { prompt, input, cacheWrite: written } = partial ?? {};
  if (!predicted && (prompt ?? input) === undefined) return undefined;

  const guess = predicted ?? { input: 0, cacheWrite: 0, cacheWrite1h: 0, cacheRead: 0 };
  // What is left of the prompt for reads and writes.
  const room =
    prompt ?? (input === undefined || written !== undefined ? Infinity : Math.max(0, promptTokensOf(guess) - input));
  const cacheRead = Math.max(0, Math.min(guess.cacheRead, room - (written ?? 0)));
  const cacheWrite = written ?? Math.min(guess.cacheWrite, room - cacheRead);
  return {
    ...billingOf(partial),
    input: input ?? (prompt === undefined ? guess.input : Math.max(0, prompt - cacheRead - cacheWrite)),
    cacheWrite,
    cacheWrite1h: Math.min(cacheWrite, guess.cacheWrite1h),
    cacheRead,
    source: 'estimated',
  };
}
