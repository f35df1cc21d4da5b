import { normalisedApi } from '../apis/normalised';
import { LEFT_OUT } from '../log/placeholders';
import type { Json, JsonObject } from '../util/json';
import { jsonIn } from './beside';
import type { Exchange, ExchangeWithBody } from './exchange';

/** A part of a prompt, logged as a string of JSON or as it is. A list that a size limit has cut counts as left out. */
export function promptPartIn(logged: Json | undefined): Json | undefined {
  return typeof logged === 'string' && /^\s*\[\s*[{\]]/.test(logged) ? (jsonIn(logged) ?? LEFT_OUT) : logged;
}

/** A value that may have been logged as a string of JSON. Undefined for any other string. */
export function parsed(logged: Json | undefined): Json | undefined {
  return typeof logged !== 'string' ? logged : /^\s*[[{]/.test(logged) ? jsonIn(logged) : undefined;
}

/** Makes the calls of a log that retells its prompts, or at times leaves them out. */
export class NormalisedCalls {
  private readonly lastLines = new Map<string | undefined, number>();

  /** A call without a prompt is taken to go on from the last one of the same `conversation`. */
  add(
    fields: Omit<Exchange, 'api'>,
    body: JsonObject | undefined,
    { conversation, ask }: { conversation: string | undefined; ask?: string },
  ): ExchangeWithBody {
    const history = body ? undefined : { previousLine: this.lastLines.get(conversation), ask, compacted: false };
    if (conversation !== undefined && !fields.failed) this.lastLines.set(conversation, fields.span.line);
    const masked = body?.tools === LEFT_OUT || body?.system === LEFT_OUT;
    return { exchange: { ...fields, api: normalisedApi, normalised: true, masked, history }, body };
  }
}
