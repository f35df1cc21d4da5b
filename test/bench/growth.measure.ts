import { execFileSync } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { MAX_REQUESTS } from '../../src/log/capacity';
import { count } from '../../src/present/figures';
import { findProgram } from '../e2e/support/code-server';
import { temporaryFolder } from '../support/logs';
import { median, print } from './figures';
import { measure, ours, ROUNDS, runOnce, seconds, times, totalsIn } from './runs';
import { writeHugeLines, writeSmallRequests } from './traffic';

test('overview of a store', (context) => {
  const node = join(dirname(findProgram('code-server')), 'node');
  context.skip(parseInt(execFileSync(node, ['-p', 'process.versions.node'])) < 22, 'needs Node 22');
  const [few, many] = [500, 4000].map((sessions) => {
    const folder = temporaryFolder();
    const [store, output] = [join(folder, 'opencode.db'), join(folder, 'overview.json')];
    execFileSync(node, ['--no-warnings', 'test/bench/opencode-store.cjs', store, String(sessions)]);
    const rounds = Array.from({ length: ROUNDS }, () =>
      runOnce(['dist/cli.js', 'overview', '--json', store], output, { node, env: { HOME: temporaryFolder() } }),
    );
    expect(totalsIn(output).logs).toBe(sessions);
    const megabytes = Math.max(...rounds.map((round) => round.megabytes));
    return { report: median(rounds.map((round) => round.seconds)), megabytes };
  });
  const ratio = many.report / few.report;
  print('Overview of 4,000 opencode sessions in a store', ours(many));
  print('  against 500', `${times(ratio)} of ${ours(few)}`, 'at most 8×', ratio <= 8);
});

test.each([
  ['Three lines of 60 MB, all the same', false],
  ['Three lines of 60 MB, each an edit of the last', true],
])('%s', (shape, isEdited) => print(shape, ours(measure(writeHugeLines, isEdited))));

test('the longest log that is read, and a longer one', () => {
  const log = join(temporaryFolder(), 'log.jsonl');
  const [command, output] = [['dist/cli.js', 'report', log], `${log}.report`];
  writeSmallRequests(log, MAX_REQUESTS);
  const { seconds: report, megabytes } = runOnce(command, output);
  expect(readFileSync(output, 'utf8')).toContain(`${count(MAX_REQUESTS)} requests`);
  print(`${count(MAX_REQUESTS)} small requests, in one run`, ours({ report, megabytes }));

  writeSmallRequests(`${log}.more`, 1000);
  appendFileSync(log, readFileSync(`${log}.more`));
  const refusal = runOnce(command, output, { expectedStatus: 2 });
  expect(refusal.stderr).toContain('too long');
  print('  to refuse 1,000 more', seconds(refusal.seconds));
});
