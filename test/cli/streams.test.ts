import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { builtCli } from '../support/built-cli';
import { Chat } from '../support/chat';
import { fixture, recordsIn, reportAt, reportOn, saved, temporaryFolder } from '../support/logs';

const LOG = fixture('plain.jsonl');

const fromInput = (input, cwd?) =>
  spawnSync(process.execPath, [builtCli().path, 'report', '-', '--json'], { input, cwd, encoding: 'utf8' });

test.each([
  ['JSON Lines', readFileSync(LOG)],
  ['a compressed array', gzipSync(JSON.stringify(recordsIn(LOG), null, 2))],
])('%s on standard input gives the report of the file', (_, input) => {
  expect(JSON.parse(fromInput(input).stdout)).toEqual(reportAt(LOG));
});

test('empty input gives no report', () => {
  expect(fromInput('')).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('is empty') });
});

test('standard input takes no companion files from the working folder', () => {
  const path = fixture('openclaw-cut/logs/anthropic-payload.jsonl');
  const report = JSON.parse(fromInput(readFileSync(path), dirname(path)).stdout);
  expect(report).toEqual(reportOn(readFileSync(path)));
  expect(report).not.toEqual(reportAt(path));
});

describe.skipIf(process.platform === 'win32')('in a shell', () => {
  const shell = (script, log = LOG) =>
    spawnSync('bash', ['--norc', '-c', `report() { "$NODE" "$CLI" report "$@"; }; ${script}`], {
      env: { PATH: process.env.PATH, NODE: process.execPath, CLI: builtCli().path, LOG: log },
      cwd: temporaryFolder(),
      encoding: 'utf8',
    });

  test.each(['report <(gzip -c "$LOG") --json', 'cat "$LOG" | report /dev/stdin --json', 'report - --json < "$LOG"'])(
    '%s gives the report of the file',
    (script) => {
      expect(JSON.parse(shell(script).stdout)).toEqual(reportAt(LOG));
    },
  );

  const NOT_WRITTEN = { status: 2, stderr: expect.stringContaining('could not be written') };

  test.skipIf(!existsSync('/dev/full'))('a report that cannot be written exits with 2', () => {
    expect(shell('report "$LOG" --fail-on-break > /dev/full')).toMatchObject(NOT_WRITTEN);
  });

  test('so does a report of which only a part fits', () => {
    expect(shell('ulimit -f 1; report "$LOG" --json > report.json')).toMatchObject(NOT_WRITTEN);
  });

  test('a reader that stops early is no failure', () => {
    const long = saved(Chat.warm().log.repeat(300));
    expect(shell('set -o pipefail; report "$LOG" --json | head -1', long)).toMatchObject({ status: 0, stderr: '' });
  });

  test('a kill leaves no copy behind', async () => {
    const folder = temporaryFolder();
    const child = spawn(process.execPath, [builtCli().path, 'report', '-'], { env: { TMPDIR: folder } });
    // More than a pipe holds, so the copying has begun when the write is done.
    await new Promise((resolve) => child.stdin.write(readFileSync(LOG, 'utf8').repeat(200), resolve));
    child.kill('SIGKILL');
    await once(child, 'exit');
    expect(readdirSync(folder)).toEqual([]);
  });
});
