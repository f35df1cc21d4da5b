import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import type { LogBytes } from '../log/log-bytes';
import { writeNewFile } from '../log/new-file';
import type { RecordFile } from '../log/record-file';
import { whyNoRequests } from '../present/words/faults';
import type { CopyFault, RedactionOutcome } from '../present/words/redaction';
import { PriceList } from '../providers/rates';
import { copyOfLog } from '../reading/copy';
import { Log } from '../reading/log';
import type { OnProgress } from '../reading/progress';
import type { Reading } from '../reading/reading';
import { tiesOf } from './compared-texts';
import { redactedLines } from './lines';
import { differenceBetween } from './same-analysis';
import { KEY_BYTES, type ScrambleOptions, Scrambler } from './scrambler';
import { wordLeftIn } from './words-left';

/**
 * These are tried in turn until a copy passes the check. Each attempt gets a new key, because scrambled text can mean
 * something by chance, such as "PM". That is also why each is listed twice.
 */
const ATTEMPTS: ScrambleOptions[] = [false, false, true, true].map((keepsCauseWords) => ({ keepsCauseWords }));

/** Writes a copy of a log that gives the same analysis and holds none of its text. `out` exists only if it is done. */
export function redactLog(
  path: string,
  out: string,
  { newKey = () => randomBytes(KEY_BYTES), onProgress }: { newKey?: () => Buffer; onProgress?: OnProgress } = {},
): Promise<RedactionOutcome> {
  return copyOfLog(path, out, (log) => writeCheckedCopy(log, out, newKey), onProgress);
}

async function writeCheckedCopy(log: Log, out: string, newKey: () => Buffer): Promise<RedactionOutcome> {
  const prices = new PriceList();
  const reading = log.reading(prices, false);
  const reason = whyNoRequests(reading);
  if (reason) return { kind: 'no-requests', reason };

  const ties = tiesOf(log, reading, prices);
  const faults: CopyFault[] = [];
  const { onProgress } = log;
  for (const options of ATTEMPTS) {
    // The draft is read as a pipe is, from a file without a name. So it is gone however the program ends.
    const draft = new Log(out, 0);
    const { bytes } = draft.source as RecordFile;
    try {
      log.onProgress = (_, part) => onProgress?.('writing', part);
      const lines = redactedLines(log, reading, new Scrambler(newKey(), options, ties));
      await bytes.copyFrom(Readable.from(lines, { objectMode: false }));
      // The check makes several passes, so no part of it can be given.
      log.onProgress = draft.onProgress = () => onProgress?.('checking');
      const copied = draft.readToEnd().reading(prices, false);
      const fault = differenceBetween(reading, copied) ?? wordLeftIn(draft, log);
      if (!fault) return done(reading, copied, options, await writeNewFile(out, chunksOf(bytes)));
      faults.push(fault);
    } finally {
      bytes.close();
    }
  }
  // The attempt that got furthest names a line that none of them could handle.
  return { kind: 'check-failed', ...faults.reduce((a, b) => (b.line > a.line ? b : a)) };
}

const CHUNK_BYTES = 1024 * 1024;

function* chunksOf(bytes: LogBytes): Generator<Buffer> {
  const { size } = bytes.stat();
  for (let start = 0; start < size; start += CHUNK_BYTES) yield bytes.read(start, CHUNK_BYTES);
}

function done(original: Reading, copy: Reading, { keepsCauseWords }: ScrambleOptions, bytes: number): RedactionOutcome {
  const exchanges = copy.requests.map(({ exchange }) => exchange);
  const models = exchanges.flatMap(({ model, responseModel, usage, partialUsage }) => [
    model,
    responseModel,
    ...((usage ?? partialUsage)?.extraPasses ?? []).map((pass) => pass.model),
  ]);
  const distinct = (names: (string | undefined)[]): string[] =>
    [...new Set(names)].filter((name) => name !== undefined);
  return {
    kind: 'done',
    requests: copy.totals.requests,
    breaks: copy.totals.breaks,
    bytes,
    models: distinct(models),
    hosts: distinct(exchanges.map(({ host }) => host)),
    keepsCauseWords,
    badLines: original.problemCount,
    subAgentLogs: original.subAgentPaths.length,
  };
}
