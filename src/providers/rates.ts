import { calcPrice, type ModelPrice } from '@pydantic/genai-prices';
import { remembered } from '../log/maps';
import type { CustomPrices } from './custom-prices';

/** Dollars a million tokens. */
export interface Rates {
  input: number;
  cacheWrite5m: number;
  cacheWrite1h: number;
  cacheRead: number;
  output: number;
}

const WRITE_5M_FACTOR = 1.25;
const WRITE_1H_FACTOR = 2;
/** Prices change by date, and at some providers by the half hour. */
const PRICE_PERIOD_MS = 30 * 60_000;

export class PriceList {
  private readonly custom: Map<string, CustomPrices[string]>;
  private readonly listed = new Map<string, ModelPrice | undefined>();

  constructor(custom: CustomPrices = {}) {
    this.custom = new Map(Object.entries(custom));
  }

  /** Undefined for a model that neither the user nor the price data knows. */
  ratesFor(model: string | undefined, time: number | undefined, promptTokens: number, factor = 1): Rates | undefined {
    if (model === undefined) return undefined;
    const custom = this.custom.get(model);
    const base = custom
      ? { cacheWrite5m: custom.input * WRITE_5M_FACTOR, cacheWrite1h: custom.input * WRITE_1H_FACTOR, ...custom }
      : ratesIn(this.listing(model, time), promptTokens);
    if (!base) return undefined;
    if (factor === 1) return base;
    return {
      input: base.input * factor,
      cacheWrite5m: base.cacheWrite5m * factor,
      cacheWrite1h: base.cacheWrite1h * factor,
      cacheRead: base.cacheRead * factor,
      output: base.output * factor,
    };
  }

  private listing(model: string, time: number | undefined): ModelPrice | undefined {
    const key = `${Math.floor((time ?? NaN) / PRICE_PERIOD_MS)} ${model}`;
    return remembered(this.listed, key, () => lookUp(model, time === undefined ? undefined : new Date(time)));
  }
}

function lookUp(model: string, timestamp: Date | undefined): ModelPrice | undefined {
  const priceOf = (id: string, providerId?: string): ModelPrice | undefined =>
    calcPrice({}, id, { providerId, timestamp })?.model_price;
  const bare = model.slice(model.lastIndexOf('/') + 1);
  if (bare.includes('anthropic.')) return priceOf(bare, 'aws');
  // A slash is OpenRouter's own id, or LiteLLM's prefix to the provider's.
  return (bare === model ? undefined : priceOf(model, 'openrouter')) ?? priceOf(bare);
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
