import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { inject, onTestFinished, vi } from 'vitest';
import * as command from '../../src/cli/report';
import { jsonReport } from '../../src/present/reports/json';
import { PLAIN } from '../../src/present/reports/screen';
import { PriceList } from '../../src/providers/rates';
import { readLog } from '../../src/reading/log';
import { openSession } from '../../src/present/editor/session';

/** A new price list would look each model up again. */
export const PRICES = new PriceList();

export const readingAt = (path) => readLog(path).reading(PRICES, false);

export const fixture = (name) => resolve('fixtures', name);

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'prefixbreak-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function saved(content, name = 'log.jsonl') {
  const path = join(temporaryFolder(), name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

/** A fixture's folder, to be damaged. */
export function copyOfFolder(name) {
  const folder = temporaryFolder();
  cpSync(fixture(name), folder, { recursive: true });
  return folder;
}

/** A fixture's log with the files that belong beside it, to be damaged. */
export function copyOfFixture(name) {
  const [folder, [top]] = [temporaryFolder(), name.split('/')];
  cpSync(fixture(top), join(folder, top), { recursive: true });
  return join(folder, name);
}

/** Makes the file anew. Some file systems write one that is overwritten to disk at once, which is far slower. */
export function replaceFile(path, content) {
  rmSync(path, { force: true });
  writeFileSync(path, content);
}

export function recordsIn(path) {
  return readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** A command's result, with its output as one text. */
export const joined = (result) =>
  typeof result.output === 'object' ? { ...result, output: [...result.output].join('') } : result;

export const jsonOf = (reading) => [...jsonReport(reading)].join('');

/** What `prefixbreak report` gives for a file in JSON Lines, with no promise to wait for. */
export function runReport(path, ...flags) {
  const options = command.report.parse([path, ...flags]);
  if (typeof options === 'string') throw new Error(`--${options} gives no report`);
  const prices = flags.includes('--prices') ? new PriceList(options.prices) : PRICES;
  return joined(command.reportOn(readLog(path).reading(prices, false), options, PLAIN));
}

export function reportAt(path, ...flags) {
  const { status, output, message } = runReport(path, '--json', ...flags);
  if (status === 2) throw new Error(message);
  return JSON.parse(output);
}

let scratchLog;

/** A report is all that is kept, so every call can use the same file. */
function inScratchLog(content) {
  scratchLog ??= join(mkdtempSync(join(inject('runFolder'), 'log-')), 'log.jsonl');
  replaceFile(scratchLog, content);
  return scratchLog;
}

export const reportOn = (content, ...flags) => reportAt(inScratchLog(content), ...flags);

/** The report's `requests`. They need no plan, which takes most of a report's time. */
export function requestsOn(content) {
  return JSON.parse(jsonOf(readLog(inScratchLog(content)).readingWithoutPlan(PRICES, false))).requests;
}

export const verdictsOf = (report) => report.requests.map((request) => request.verdict);

/**
 * The session behind an editor, read to the end of the log, with all that it has announced. A session that reads for
 * long announces partial results, so each poll gets its own stopwatch: by default, reading takes no time.
 * Outside a poll the clock is the real one, which the benchmark needs.
 */
export async function sessionAt(path, prices = {}, stopwatch = () => 0) {
  const told = { statuses: [] };
  const session = openSession(path, prices, {
    statusChanged: (status) => told.statuses.push(status),
    progressed() {},
  });
  const poll = async (clock = stopwatch) => {
    const now = vi.spyOn(performance, 'now').mockImplementation(clock);
    try {
      await session.poll();
    } finally {
      now.mockRestore();
    }
  };
  await poll();
  return {
    ...session.queries,
    poll,
    told,
    status: () => told.statuses.at(-1),
    summary: () => told.statuses.at(-1).summary,
  };
}

export const sessionOn = (content, prices = {}) => sessionAt(saved(content), prices);

/** Both sides of a break's diff, each split at its mark. */
export function diffOf(session, id) {
  const { left, right } = session.tabForBreak(id);
  return [left, right].map(({ spec }) => {
    const { text, mark, ...rest } = session.document(spec);
    return {
      ...rest,
      text,
      lead: text.slice(0, mark.start),
      marked: text.slice(mark.start, mark.end),
      from: text.slice(mark.start),
    };
  });
}
