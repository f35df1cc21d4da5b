import { parseISO } from 'date-fns/parseISO';
import * as z from 'zod/mini';

/** A field that counts as absent when it is null or of another type, so that it costs only itself. */
export function lenient<T extends z.ZodMiniType>(schema: T): z.ZodMiniCatch<z.ZodMiniOptional<T>> {
  return z.catch(z.optional(schema), undefined);
}

export const text = lenient(z.string());
export const flag = lenient(z.boolean());
const digits = z.pipe(z.string().check(z.regex(/^\d+(\.\d+)?$/)), z.transform(Number));
export const count = lenient(z.union([z.number().check(z.nonnegative()), digits]));
export const id = lenient(z.pipe(z.union([z.string(), z.number()]), z.transform(String)));

/** Only one unit puts an epoch time between 1973 and the year 5138. */
function inMilliseconds(epoch: number): number {
  if (epoch < 1e11) return epoch * 1000;
  if (epoch < 1e14) return epoch;
  return epoch < 1e17 ? epoch / 1000 : epoch / 1e6;
}

/** What `toISOString` writes, which the engine reads many times faster than any library. */
const ENGINE_SPELLING = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;

function epochMilliseconds(value: string | number): number | undefined {
  if (typeof value === 'string' && ENGINE_SPELLING.test(value)) return Date.parse(value) || undefined;
  const epoch = typeof value === 'number' || /^\d{9,}(\.\d+)?$/.test(value) ? Number(value) : undefined;
  const date =
    epoch === undefined
      ? parseISO(
          String(value)
            .trim()
            .toUpperCase()
            .replace(/ ?UTC$/, 'Z')
            .replace(/ (?=[+-]\d)/, ''),
        )
      : new Date(Math.round(inMilliseconds(epoch)));
  return Number.isNaN(date.getTime()) ? undefined : date.getTime();
}

/** A `time` without a schema, for rows too many to put through one. */
export function asTime(value: unknown): number | undefined {
  return typeof value === 'string' || typeof value === 'number' ? epochMilliseconds(value) : undefined;
}

/** ISO 8601 in any spelling, or an epoch time in seconds down to nanoseconds. A time with no zone is local. */
export const time = lenient(z.pipe(z.union([z.string(), z.number()]), z.transform(epochMilliseconds)));
