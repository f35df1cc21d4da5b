import type { ModelPrice } from '@pydantic/genai-prices';
import { isLocal, isMovingAlias } from '.';
import { remembered } from '../util/maps';
import type { CustomPrices } from './custom-prices';
import { factorOf, type Listing, lookUpPrice, makersIdOf, type PriceQuery } from './price-lookup';

/** Dollars a million tokens. */
export interface Rates {
  input: number;
  cacheWrite5m: number;
  cacheWrite1h: number;
  cacheRead: number;
  output: number;
}

const RATE_NAMES = ['input', 'cacheWrite5m', 'cacheWrite1h', 'cacheRead', 'output'] as const;
const WRITE_5M_FACTOR = 1.25;
const WRITE_1H_FACTOR = 2;
/** Prices change by date, and at some providers by the half hour. */
const PRICE_PERIOD_MS = 30 * 60_000;

export class PriceList {
  private readonly custom: Map<string, CustomPrices[string]>;
  private readonly listed = new Map<string, Listing | undefined>();
  private readonly latestByModel = new Map<string, Rates>();

  constructor(custom: CustomPrices = {}) {
    this.custom = new Map(Object.entries(custom));
  }

  /** Undefined for a model that neither the user nor the price data knows, by its requested name or the response's. */
  ratesFor(query: PriceQuery & { responseModel?: string }, promptTokens: number): Rates | undefined {
    const { model = '', responseModel, host, terms } = query;
    const ofRequested = (): Rates | undefined => this.ratesByName(query, promptTokens);
    const ofResponse = (): Rates | undefined => this.ratesByName({ ...query, model: responseModel }, promptTokens);
    if (terms?.isFallback) return ofResponse();
    if (isLocal(host, model)) return ofRequested();
    // The price data has such an alias at the rates of a model that it once stood for.
    if (isMovingAlias(model) && responseModel && !this.customFor(model)) return ofResponse();
    return ofRequested() ?? ofResponse();
  }

  private customFor(model: string): CustomPrices[string] | undefined {
    return this.custom.size > 0 ? (this.custom.get(model) ?? this.custom.get(makersIdOf(model))) : undefined;
  }

  private ratesByName(query: PriceQuery, promptTokens: number): Rates | undefined {
    const { model, host, time = NaN, terms } = query;
    if (model === undefined) return undefined;
    const custom = this.customFor(model);
    if (custom) {
      const rates = {
        cacheWrite5m: custom.input * WRITE_5M_FACTOR,
        cacheWrite1h: custom.input * WRITE_1H_FACTOR,
        ...custom,
      };
      return scaled(rates, factorOf(terms ?? {}, model) ?? 1);
    }
    const key = `${Math.floor(time / PRICE_PERIOD_MS)} ${host} ${terms && JSON.stringify(terms)} ${model}`;
    const listing = remembered(this.listed, key, () => lookUpPrice({ model, host, time: query.time, terms }));
    const rates = ratesIn(listing?.price, promptTokens);
    return rates && listing && this.shared(model, scaled(rates, listing.factor));
  }

  /** Every request keeps its rates, and most have those of the one before. */
  private shared(model: string, rates: Rates): Rates {
    const latest = this.latestByModel.get(model);
    if (latest && RATE_NAMES.every((name) => latest[name] === rates[name])) return latest;
    this.latestByModel.set(model, rates);
    return rates;
  }
}

function scaled(rates: Rates, factor: number): Rates {
  if (factor === 1) return rates;
  return {
    input: rates.input * factor,
    cacheWrite5m: rates.cacheWrite5m * factor,
    cacheWrite1h: rates.cacheWrite1h * factor,
    cacheRead: rates.cacheRead * factor,
    output: rates.output * factor,
  };
}

function ratesIn(price: ModelPrice | undefined, promptTokens: number): Rates | undefined {
  const rateOf = (name: string): number | undefined => {
    const listed = price?.[name];
    if (typeof listed !== 'object') return listed;
    return listed.tiers.findLast((tier) => promptTokens > tier.start)?.price ?? listed.base;
  };
  const input = rateOf('input_mtok');
  const output = rateOf('output_mtok');
  if (input === undefined || output === undefined) return undefined;
  const write = rateOf('cache_write_mtok');
  return {
    input,
    cacheWrite5m: write ?? input,
    cacheWrite1h: rateOf('cache_write_1h_mtok') ?? (write === undefined ? input : input * WRITE_1H_FACTOR),
    cacheRead: rateOf('cache_read_mtok') ?? input,
    output,
  };
}
