import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../support/logs';
import { median, print } from './figures';
import { ROUNDS, seconds, times } from './runs';
import { RESULTS, writeTranscript } from './transcripts';

const SESSIONS = 400;
const OURS = ['--require', './test/bench/peak-memory.cjs', 'dist/cli.js', 'overview', '--json'];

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
  const options = { env: { HOME: home, PATH: process.env.PATH }, encoding: 'utf8', maxBuffer: 1 << 26 } as const;
  const timed = (program, args) => {
    const start = performance.now();
    const { status, stdout, stderr } = spawnSync(program, args, options);
    const time = (performance.now() - start) / 1000;
    expect(status, stderr).toBe(0);
    return { time, totals: JSON.parse(stdout).totals, megabytes: (Number(stderr) * 1024) / 1e6 };
  };

  const theirVersion = spawnSync('ccusage', ['--version'], options).stdout?.trim();
  const rounds = Array.from({ length: ROUNDS }, () => {
    rmSync(join(home, '.cache'), { recursive: true, force: true });
    rmSync(join(home, 'Library'), { recursive: true, force: true });
    return {
      first: timed(process.execPath, OURS),
      second: timed(process.execPath, OURS),
      theirs: theirVersion && timed('ccusage', ['daily', '--offline', '--json']),
    };
  });
  const [{ first, second, theirs }] = rounds;
  expect(first.totals).toMatchObject(expected);
  expect(second.totals).toEqual(first.totals);

  const timeOf = (name) => median(rounds.map((round) => round[name].time));
  const megabytes = Math.max(...rounds.map((round) => round.first.megabytes));
  const shape = `Overview of ${SESSIONS} transcripts ${kind}, ${Math.round(size / 1e6)} MB`;
  print(shape, `${seconds(timeOf('first'))}, ${megabytes.toFixed(0)} MB`, 'under 512 MB', megabytes < 512);
  print('  second look', seconds(timeOf('second')));
  if (!theirs)
    return print('  against ccusage', 'not measured: it is not on the PATH (npm install -g ccusage@20.0.24)');

  const [ratio, secondRatio] = [timeOf('first') / timeOf('theirs'), timeOf('second') / timeOf('theirs')];
  const [cost, theirCost] = [first.totals.cost.toFixed(2), theirs.totals.totalCost.toFixed(2)];
  print(`  against ${theirVersion}`, `${times(ratio)} of ${seconds(timeOf('theirs'))}`, 'at most 10×', ratio <= 10);
  print('  second look against it', times(secondRatio), 'faster', secondRatio < 1);
  print('  total cost, and its own', `$${cost}, $${theirCost}`, 'the same', cost === theirCost);
});
