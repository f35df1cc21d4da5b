import { randomBytes, randomUUID } from 'node:crypto';
import { closeSync, lstatSync, openSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileFaultOf } from '../log/faults';
import type { Reading } from '../present/reading';
import { whyNoRequests } from '../present/words/faults';
import type { CopyFault, RedactionOutcome } from '../present/words/redaction';
import { PriceList } from '../providers/rates';
import { type Log, readLog } from '../session/log';
import { withLog } from '../session/with-log';
import { KEY_BYTES } from './cipher';
import { redactedRecords } from './lines';
import { differenceBetween } from './same-analysis';
import { Scrambler, type ScrambleOptions } from './scrambler';
import { wordLeftIn } from './words-left';

/**
 * No single way of scrambling keeps every cause of a break, so these are tried in turn until a copy passes the check.
 * The first keeps no words. Each attempt gets a new key, because scrambled text can mean something by chance, such as
 * "PM". That is also why one attempt is listed twice.
 */
const ATTEMPTS: ScrambleOptions[] = [
  { restartsAtLines: true, keepsCauseWords: false },
  { restartsAtLines: true, keepsCauseWords: true },
  { restartsAtLines: false, keepsCauseWords: false },
  { restartsAtLines: false, keepsCauseWords: true },
  { restartsAtLines: true, keepsCauseWords: true },
];

/** An error in writing the copy, as opposed to one in reading the log. */
class WriteFault extends Error {
  constructor(readonly code: string) {
    super(code);
  }
}

function writing<T>(write: () => T): T {
  try {
    return write();
  } catch (error) {
    throw new WriteFault((error as NodeJS.ErrnoException).code ?? String(error));
  }
}

/** Writes a copy of a log that gives the same analysis and holds none of its text. `out` exists only if it is done. */
export async function redactLog(
  path: string,
  out: string,
  newKey = (): Buffer => randomBytes(KEY_BYTES),
): Promise<RedactionOutcome> {
  try {
    if (writing(() => lstatSync(out, { throwIfNoEntry: false }))) return { kind: 'exists' };
    return await withLog(path, (log) => writeCheckedCopy(log, out, newKey));
  } catch (error) {
    if (error instanceof WriteFault) return { kind: 'cannot-write', code: error.code };
    const fault = fileFaultOf(error);
    if (fault) return { kind: 'cannot-read', fault };
    throw error;
  }
}

function writeCheckedCopy(log: Log, out: string, newKey: () => Buffer): RedactionOutcome {
  const prices = new PriceList();
  const reading = log.reading(prices, false);
  const reason = whyNoRequests(reading);
  if (reason) return { kind: 'no-requests', reason };

  const faults: CopyFault[] = [];
  for (const options of ATTEMPTS) {
    // If the program is killed, what is left must not pass for a checked copy.
    const draft = join(dirname(out), `unchecked-${randomUUID()}.tmp`);
    try {
      writeRecords(draft, redactedRecords(log, reading, new Scrambler(newKey(), options)));
      const copy = readLog(draft);
      const copied = copy.reading(prices, false);
      const fault = differenceBetween(reading, copied) ?? wordLeftIn(copy, log);
      if (fault) faults.push(fault);
      else {
        // Creating the file fails if the name has been taken meanwhile. The rename alone would overwrite it.
        writing(() => closeSync(openSync(out, 'wx')));
        writing(() => renameSync(draft, out));
        return done(reading, copied, options, statSync(out).size);
      }
    } finally {
      rmSync(draft, { force: true });
    }
  }
  // The attempt that got furthest names a line that none of them could handle.
  return { kind: 'check-failed', ...faults.reduce((a, b) => (b.line > a.line ? b : a)) };
}

function writeRecords(path: string, records: Iterable<object>): void {
  const file = writing(() => openSync(path, 'wx'));
  try {
    for (const record of records) writing(() => writeFileSync(file, `${JSON.stringify(record)}\n`));
  } finally {
    closeSync(file);
  }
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
