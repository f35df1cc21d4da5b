import * as z from 'zod/mini';

const rate = z.number().check(z.nonnegative());

/** The `prefixbreak.prices` setting: rates by model id. */
export const CustomPrices = z.record(
  z.string(),
  z.strictObject({
    input: rate,
    output: rate,
    cacheRead: rate,
    cacheWrite5m: z.optional(rate),
    cacheWrite1h: z.optional(rate),
  }),
);
export type CustomPrices = z.output<typeof CustomPrices>;
