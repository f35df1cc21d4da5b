import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type ParsingHints, RecordFile } from '../log/record-file';
import type { RecordSource } from '../log/record-source';
import { placeOf } from '../log/store-path';
import { isStore, StoreSource } from '../log/store-source';
import type { Json, JsonObject } from '../util/json';
import { BODY_FIELDS } from './call';
import { claudeCodeProducer } from './claude-code';
import { rawBodiesProducer } from './claude-code/raw-bodies';
import { claudeTapProducer } from './claude-tap';
import { claudeTraceProducer } from './claude-trace';
import { codexProducer } from './codex';
import { codexTraceProducer } from './codex/trace';
import { copilotProducer } from './copilot';
import type { Format } from './exchange';
import { geminiCliProducer } from './gemini-cli';
import { harProducer } from './har';
import { openClawProducer } from './openclaw';
import { openCodeProducer } from './opencode';
import { piProducer } from './pi';
import { plain } from './plain';
import type { Producer } from './producer';
import { qwenCodeProducer } from './qwen-code';
import { recordingProducer } from './recording';
import { redactedLog } from './redacted';
import { spansProducer } from './spans';
import { unreadFormats, unreadStore } from './unread';
import { vcrProducer } from './vcr';

/** Their formats are tried in this order. */
export const PRODUCERS: readonly Producer[] = [
  spansProducer,
  openClawProducer,
  piProducer,
  qwenCodeProducer,
  claudeCodeProducer,
  rawBodiesProducer,
  codexProducer,
  codexTraceProducer,
  copilotProducer,
  openCodeProducer,
  vcrProducer,
  harProducer,
  geminiCliProducer,
  claudeTraceProducer,
  claudeTapProducer,
  recordingProducer,
];

const FORMATS = [...unreadFormats, ...PRODUCERS.flatMap((producer) => producer.formats), plain];

/** What `prefixbreak redact` writes goes by its producer's name, so that it gets the same notices. */
const REDACTED_COPIES = new Map<Json | undefined, Format>(FORMATS.map(({ name }) => [name, { ...redactedLog, name }]));

/** The first format that recognises a line. It is chosen for each line, since one file can span an upgrade. */
export function formatOf(record: JsonObject): Format {
  // Several steps in a row ask about one record.
  if (record !== latest?.record) latest = { record, format: firstToRecognise(record) };
  return latest.format;
}

let latest: { record: JsonObject; format: Format } | undefined;

function firstToRecognise(record: JsonObject): Format {
  if (redactedLog.recognises(record)) return REDACTED_COPIES.get(record.producer) ?? redactedLog;
  return FORMATS.find((format) => format.recognises(record)) ?? plain;
}

export const STORES = [unreadStore, ...PRODUCERS.flatMap(({ store }) => store ?? [])];

export const ENVELOPES = PRODUCERS.flatMap(({ envelopes }) => envelopes ?? []);

const HINTS: ParsingHints = {
  bodyFields: BODY_FIELDS,
  envelopes: ENVELOPES,
  expectsRepeatsAfter: (record) => !formatOf(record).writesMessagesOnce,
};

/** The records of the log at `path`: a file, a folder with an index or with cassettes, a store, or a session in one. None is read yet. */
export function sourceAt(path: string): RecordSource {
  if (isStore(placeOf(path).file)) return new StoreSource(path, STORES);
  const indexes = PRODUCERS.flatMap(({ indexName }) => (indexName ? join(path, indexName) : []));
  return new RecordFile(indexes.find((index) => existsSync(index)) ?? path, HINTS);
}
