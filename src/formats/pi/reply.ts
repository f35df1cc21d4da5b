import * as z from 'zod/mini';
import type { Usage } from '../../apis/outcome';
import { text, time } from '../../log/fields';
import { asArray, dig, type JsonObject } from '../../log/json';
import { OpenClawUsage, toUsage } from '../openclaw/usage';

/** OpenClaw writes messages of its own as the assistant's, under these models. */
const NO_MODELS = ['gateway-injected', 'delivery-mirror'];

const Message = z.object({
  api: text,
  model: text,
  responseId: text,
  stopReason: text,
  timestamp: time,
  usage: OpenClawUsage,
});

export interface Reply {
  id: string | undefined;
  /** When its request started. */
  time: number | undefined;
  api: string | undefined;
  model: string | undefined;
  usage: Usage | undefined;
  isError: boolean;
  reasoned: boolean;
}

/** The model's reply in a row of a pi or OpenClaw transcript. */
export function replyIn({ type, message }: JsonObject, source: Usage['source']): Reply | undefined {
  if (type !== 'message' || dig(message, 'role') !== 'assistant') return undefined;
  const { api, model, responseId, stopReason, timestamp, usage: logged } = Message.parse(message);
  if (NO_MODELS.includes(model ?? '')) return undefined;
  const usage = toUsage(logged, source);
  return {
    // Old versions have no ids, and a fork gives its copy of a row a new one.
    id: responseId ?? (timestamp === undefined ? undefined : `${model} ${timestamp} ${usage?.output}`),
    time: timestamp,
    api,
    model,
    usage,
    isError: stopReason === 'error',
    reasoned: asArray(dig(message, 'content')).some((block) => dig(block, 'type') === 'thinking'),
  };
}
