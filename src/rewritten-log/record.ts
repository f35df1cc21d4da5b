import type { Request } from '../analysis/model';
import { addressOf } from '../apis/calls';
import { withoutSecrets } from '../secrets/secrets';
import type { JsonObject } from '../util/json';
import { objectOfEntries } from '../util/key-order';
import { sendableWithoutSecrets } from './secrets';

/** A request as it would be sent: when, and to the address of which logged request. */
export interface Sending {
  request: Request;
  time: number | undefined;
  hostFrom: Request;
}

/** Where a log writes the body's fields beside its own, these are the log's. No API takes them. */
const ENVELOPE_FIELD =
  /^(?:\w*headers|url|response|usage(?:_?metadata)?|status(?:_code)?|error|account|timestamp|ts|time|start_?time|created_at)$/i;

/** A line of a plain log. */
export function recordOf({ request, time, hostFrom }: Sending, body: JsonObject): { line: Buffer; isMasked: boolean } {
  const { model } = request.exchange;
  const { host, url = host && `https://${host}` } = hostFrom.exchange;
  const address = addressOf(url);
  const isModelNamed = body.model ?? body.modelId ?? ('model' in address ? address.model : undefined);
  const own = objectOfEntries(Object.entries(body).filter(([field]) => !ENVELOPE_FIELD.test(field)));
  const { value, isMasked } = sendableWithoutSecrets(own);
  const record = {
    timestamp: time === undefined ? undefined : new Date(time).toISOString(),
    url: url && withoutSecrets(url),
    model: isModelNamed ? undefined : model && withoutSecrets(model),
    // Without this, a request that the host refused would seem to have filled the cache.
    status: request.failed ? 'failure' : undefined,
    request: value,
  };
  return { line: Buffer.from(`${JSON.stringify(record)}\n`), isMasked };
}
