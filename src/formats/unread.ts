import { FileFault, LineFault, type LineFaultReason } from '../log/faults';
import type { Store } from '../log/store-source';
import type { JsonObject } from '../util/json';
import { type Format, lineByLine } from './exchange';

/** Each with a sign of its records. */
const UNREAD: [LineFaultReason, (record: JsonObject) => boolean][] = [
  ['cline', (record) => 'ts' in record && (record.type === 'say' || record.type === 'ask') && record.type in record],
  ['copilot-export', (record) => 'exportedAt' in record && 'prompts' in record],
  ['claude-tap-export', (record) => 'records' in record && 'blobs' in record],
];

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
  rowTables: [],
  sessionsIn: refuseClaudeTap,
  linesOf: refuseClaudeTap,
};
