import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import * as command from '../../src/cli/report';
import { PriceList } from '../../src/providers/rates';
import { readLog } from '../../src/session/log';
import { openSession } from '../../src/session/session';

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

export function recordsIn(path) {
  return readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** What `prefixbreak report` gives for a file in JSON Lines, with no promise to wait for. */
export function runReport(path, ...flags) {
  const options = command.report.parse([path, ...flags]);
  if (typeof options === 'string') throw new Error(`--${options} gives no report`);
  return command.reportOn(readLog(path).reading(new PriceList(options.prices), false), options, (_, text) => text);
}

export function reportAt(path, ...flags) {
  const { status, output, message } = runReport(path, '--json', ...flags);
  if (status === 2) throw new Error(message);
  return JSON.parse(output);
}

export const reportOn = (content, ...flags) => reportAt(saved(content), ...flags);

export const verdictsOf = (report) => report.requests.map((request) => request.verdict);

/** The session behind an editor, read to the end of the log, with all that it has announced. */
export async function sessionAt(path, prices = {}) {
  const told = { statuses: [] };
  const { poll, queries } = openSession(path, prices, {
    statusChanged: (status) => told.statuses.push(status),
    progressed() {},
  });
  await poll();
  return { ...queries, poll, told, status: () => told.statuses.at(-1), summary: () => told.statuses.at(-1).summary };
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
