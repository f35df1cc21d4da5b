import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../support/logs';
import { median, print } from './figures';
import { builtRelease, printAgainstRelease, ROUNDS, runOnce, seconds, times, totalsIn } from './runs';
import { RESULTS, writeTranscript } from './transcripts';

const SESSIONS = 400;

/** Sessions of 1.5 MB in 20 projects over 28 days, each with ids of its own. */
function writeSessions(home, shape) {
  const model = join(home, 'model');
  const { requests, breaks } = writeTranscript(model, { ...shape, result: RESULTS.ordinary, compactEvery: 100 });
  const text = readFileSync(model, 'utf8');
  for (let index = 0; index < SESSIONS; index++) {
    const folder = join(home, '.claude', 'projects', `project-${index % 20}`);
    const own = text
      .replaceAll('"id":"msg_', `"id":"msg_${index}_`)
      .replaceAll('"requestRef":"request-', `"requestId":"req_${index}","requestRef":"request-`)
      .replaceAll('3f2b8c1e-', `${String(index).padStart(8, '0')}-`)
      .replaceAll('/home/demo/ferry', `/home/demo/project-${index % 20}`)
      .replaceAll('2026-06-01T', `2026-06-${String(1 + (index % 28)).padStart(2, '0')}T`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `session-${index}.jsonl`), own);
  }
  return { logs: SESSIONS, requests: requests * SESSIONS, breaks: breaks * SESSIONS, size: text.length * SESSIONS };
}

test.each([
  ['with their requests', { requests: 175 }],
  ['with usage only', { requests: 190, recordsRequests: false }],
])('overview of 400 transcripts %s', (kind, transcript) => {
  const home = temporaryFolder();
  const { size, ...expected } = writeSessions(home, transcript);
  const env = { HOME: home, PATH: process.env.PATH };
  const output = join(home, 'overview.json');
  const look = (cli) => ({ ...runOnce([cli, 'overview', '--json'], output, { env }), totals: totalsIn(output) });
  const firstLook = (cli) => {
    for (const cache of ['.cache', 'Library']) rmSync(join(home, cache), { recursive: true, force: true });
    return look(cli);
  };
  const ccusage = (...args) => spawnSync('ccusage', args, { env, encoding: 'utf8', maxBuffer: 1 << 26 });
  const theirLook = () => {
    const start = performance.now();
    const { status, stdout, stderr } = ccusage('daily', '--offline', '--json');
    expect(status, stderr).toBe(0);
    return { seconds: (performance.now() - start) / 1000, totals: JSON.parse(stdout).totals };
  };

  const theirVersion = ccusage('--version').stdout?.trim();
  const release = builtRelease();
  const rounds = Array.from({ length: ROUNDS }, () => ({
    release: firstLook(release),
    first: firstLook('dist/cli.js'),
    second: look('dist/cli.js'),
    theirs: theirVersion && theirLook(),
  }));
  const [{ first, second, theirs }] = rounds;
  expect(first.totals).toMatchObject(expected);
  expect(second.totals).toEqual(first.totals);

  const timeOf = (name) => median(rounds.map((round) => round[name].seconds));
  const megabytes = Math.max(...rounds.map((round) => round.first.megabytes));
  const shape = `Overview of ${SESSIONS} transcripts ${kind}, ${Math.round(size / 1e6)} MB`;
  print(shape, `${seconds(timeOf('first'))}, ${megabytes.toFixed(0)} MB`, 'under 512 MB', megabytes < 512);
  printAgainstRelease({ report: timeOf('first'), release: timeOf('release') }, 0.6);
  print('  second look', seconds(timeOf('second')));
  if (!theirs)
    return print('  against ccusage', 'not measured: it is not on the PATH (npm install -g ccusage@20.0.24)');

  const [ratio, secondRatio] = [timeOf('first') / timeOf('theirs'), timeOf('second') / timeOf('theirs')];
  const [cost, theirCost] = [first.totals.cost.toFixed(2), theirs.totals.totalCost.toFixed(2)];
  print(`  against ${theirVersion}`, `${times(ratio)} of ${seconds(timeOf('theirs'))}`, 'at most 10×', ratio <= 10);
  print('  second look against it', times(secondRatio), 'faster', secondRatio < 1);
  print('  total cost, and its own', `$${cost}, $${theirCost}`, 'the same', cost === theirCost);
});
