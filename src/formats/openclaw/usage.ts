import * as z from 'zod/mini';
import { promptTokensOf, type Usage } from '../../apis/outcome';
import { count, lenient } from '../../log/fields';

export const usageFields = { input: count, output: count, cacheRead: count, cacheWrite: count, cacheWrite1h: count };

export const OpenClawUsage = lenient(z.object(usageFields));

/** All zeros is how OpenClaw writes "unknown". */
export function toUsage(logged: z.output<typeof OpenClawUsage>, source: Usage['source']): Usage | undefined {
  const { input = 0, cacheRead = 0, cacheWrite = 0, cacheWrite1h, output } = logged ?? {};
  const usage = { input, cacheRead, cacheWrite, cacheWrite1h, output, source };
  return promptTokensOf(usage) > 0 ? usage : undefined;
}
