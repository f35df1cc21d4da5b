import { asArray, asString, dig, isObject, type Json, tryParse } from '../log/json';
import { foldEventStream } from './event-stream';
import type { Outcome } from './outcome';
import { typedBlocks } from './typed-blocks';
import { readUsage } from './usage';

/** The outcome in a response body: an object, a string of JSON, or a whole event stream. */
export function readResponse(logged: Json | undefined, status?: number): Outcome {
  const body = typeof logged !== 'string' ? logged : /^\s*\{/.test(logged) ? tryParse(logged) : foldEventStream(logged);
  const failed = (status ?? 0) >= 400 || Boolean(dig(body, 'error'));
  if (!isObject(body)) return { failed };

  const missReason = dig(body, 'diagnostics', 'cache_miss_reason');
  const type = asString(dig(missReason, 'type'));
  const tokens = dig(missReason, 'cache_missed_input_tokens');
  const { usage, sizes } = readUsage(body.usage);
  return {
    usage,
    sizes,
    failed,
    replyKey: typedBlocks.replyKeyOf([dig(body, 'choices', 0, 'message') ?? body]),
    missReason: type === undefined ? undefined : { type, tokens: typeof tokens === 'number' ? tokens : undefined },
    clearedByServer: asArray(dig(body, 'context_management', 'applied_edits')).length > 0,
  };
}
