import { FileFault, LineFault, type LineFaultReason } from '../log/faults';
import type { Store } from '../log/store-source';
import { asString, dig, type Json, type JsonObject } from '../util/json';
import { type Format, lineByLine } from './exchange';

/** Each with a sign of its records. */
const UNREAD: [LineFaultReason, (record: JsonObject) => boolean][] = [
  ['langfuse', (record) => isLangfuseRow(record) || isLangfuseRow(dig(record, 'data', 0))],
  ['cline', (record) => 'ts' in record && (record.type === 'say' || record.type === 'ask') && record.type in record],
  ['copilot-export', (record) => 'exportedAt' in record && 'prompts' in record],
  ['claude-tap-export', (record) => 'records' in record && 'blobs' in record],
];

/** An observation, or a trace with its observations. */
function isLangfuseRow(row: Json | undefined): boolean {
  const isObservation = /^(GENERATION|SPAN|EVENT)$/.test(asString(dig(row, 'type')) ?? '') && dig(row, 'traceId');
  return Boolean(isObservation || dig(row, 'observations', 0, 'traceId'));
}

/** Well-known logs that are not read. Each gets a message with the nearest way to a log that is. */
export const unreadFormats = UNREAD.map(([reason, recognises]): Format => ({
  name: reason,
  recognises,
  open: lineByLine(() => {
    throw new LineFault(reason);
  }),
}));

function refuseClaudeTap(): never {
  throw new FileFault('claude-tap-store');
}

export const unreadStore: Store = {
  recognises: (database) => database.has('record_blobs'),
  sessionsIn: refuseClaudeTap,
  linesOf: refuseClaudeTap,
};
