import { APIS } from '../../apis';
import { normalisedApi } from '../../apis/normalised';
import { LineFault, type LineFaultReason } from '../../log/faults';
import type { Records, Span } from '../../log/record-source';
import { asTime } from '../../util/fields';
import { asArray, asString, isObject, type Json, type JsonObject } from '../../util/json';
import type { Description } from '../description';
import type { ExchangeWithBody, Format, Reader } from '../exchange';
import { PartReader } from './parts';
import { storedExchange } from './stored-exchange';

export type { StoredExchange } from './stored-exchange';

const STORED_APIS = [...APIS, normalisedApi];

export const REDACTED_MARK = { prefixbreakRedacted: 2 };

/** The name is shown within sentences, so it must be plain words. */
const AGENT_NAME = /^[a-z][a-z ]{1,30}$/i;

/** Any other reason, such as one of a later release, is read as `no-request`. */
const PROBLEMS: readonly LineFaultReason[] = [
  'too-long',
  'too-deep',
  'cut-off',
  'ends-early',
  'garbled',
  'not-a-record',
  'other-file',
];

class RedactedReader implements Reader {
  private agent: string | undefined;
  private readonly parts: PartReader;

  constructor(private readonly records: Records) {
    this.parts = new PartReader(records);
  }

  read(record: JsonObject, span: Span): ExchangeWithBody | undefined {
    const version = record.prefixbreakRedacted;
    if (version !== 1 && version !== 2) throw new LineFault('no-request');
    if (record.problem) throw new LineFault(PROBLEMS.find((reason) => reason === record.problem) ?? 'no-request');
    if (version === 2) this.parts.add(record, span);
    if (!('exchange' in record)) return undefined;

    const api = STORED_APIS.find(({ storedName }) => storedName === record.api);
    const stored = storedExchange.safeParse(record.exchange).data;
    if (!api || !stored) throw new LineFault('no-request');
    // Who can fix a break depends on whether a ready-made agent wrote the original.
    this.agent ??= asString(record.agent)?.match(AGENT_NAME)?.[0];
    // A reply may be asked for much later, when a part that it lacks could no longer be listed as this line's problem.
    this.unpacked(record, 'reply');
    return {
      exchange: { ...stored, masked: stored.redacted, span, api, time: asTime(record.timestamp) },
      body: this.bodyIn(record),
    };
  }

  describe(): Description | undefined {
    return this.agent === undefined ? undefined : { agent: this.agent, title: undefined, project: undefined };
  }

  bodyAt(span: Span): JsonObject | undefined {
    return this.bodyIn(this.records.recordAt(span));
  }

  responseAt(span: Span): Json | undefined {
    const record = this.records.recordAt(span);
    const api = STORED_APIS.find(({ storedName }) => storedName === record.api);
    return api?.history?.responseWith?.(asArray(this.unpacked(record, 'reply')));
  }

  private bodyIn(record: JsonObject): JsonObject | undefined {
    const body = this.unpacked(record, 'request');
    return isObject(body) ? body : undefined;
  }

  private unpacked(record: JsonObject, field: 'request' | 'reply'): Json | undefined {
    const value = record[field];
    return record.prefixbreakRedacted === 1 || value === undefined ? value : this.parts.unpacked(value, record);
  }
}

export const redactedLog: Format = {
  name: 'redacted',
  recognises: (record) => 'prefixbreakRedacted' in record,
  open: (records) => new RedactedReader(records),
};
