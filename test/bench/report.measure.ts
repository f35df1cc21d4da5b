import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readFileSync, rmSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../support/logs';
import { bringIntoMemory, median, print } from './figures';
import { writeClaudeTrace, writeOpenClaw, writeSmallRequests, writeUnrelated } from './traffic';

const ROUNDS = 5;
const PROGRAMS = {
  report: ['dist/cli.js', 'report', '--json'],
  hand: ['test/bench/baseline.mjs', 'hand'],
  split: ['test/bench/baseline.mjs', 'split'],
};

function runOnce(program, log) {
  bringIntoMemory(log);
  const output = openSync(`${log}.${program}`, 'w');
  const start = performance.now();
  const args = ['--require', './test/bench/peak-memory.cjs', ...PROGRAMS[program], log];
  const { status, stderr } = spawnSync(process.execPath, args, { env: {}, stdio: ['ignore', output, 'pipe'] });
  const seconds = (performance.now() - start) / 1000;
  closeSync(output);
  expect(status).toBe(0);
  return { seconds, megabytes: (Number(stderr) * 1024) / 1e6 };
}

/** The programs take turns, so that a slow minute of the machine slows them all. A wrong report has no time. */
function measure(write, amount, ...baselines) {
  const log = join(temporaryFolder(), 'log.jsonl');
  const { requests, breaks } = write(log, amount);
  const programs = ['report', ...baselines];
  const rounds = Array.from({ length: ROUNDS }, () => programs.map((program) => runOnce(program, log)));
  expect(JSON.parse(readFileSync(`${log}.report`, 'utf8')).totals).toMatchObject({ requests, breaks, problems: 0 });
  rmSync(log);
  return {
    ...Object.fromEntries(programs.map((name, index) => [name, median(rounds.map((round) => round[index].seconds))])),
    megabytes: Math.max(...rounds.map(([report]) => report.megabytes)),
  };
}

const seconds = (value) => `${value.toFixed(2)} s`;
const times = (value) => `${value.toFixed(1)}×`;
const ours = ({ report, megabytes }) => `${seconds(report)}, ${megabytes.toFixed(0)} MB`;

print(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0].model}`, `median of ${ROUNDS}`);

test.each([
  ['OpenClaw', writeOpenClaw],
  ['claude-trace', writeClaudeTrace],
])('1 GB of %s', (format, write) => {
  const whole = measure(write, 1e9, 'hand', 'split');
  const tenth = measure(write, 1e8);
  print(`${format}, 1 GB: by hand; reading and splitting`, `${seconds(whole.hand)}; ${seconds(whole.split)}`);
  print('  report', ours(whole), 'under 256 MB', whole.megabytes < 256);
  print('  faster than by hand', times(whole.hand / whole.report), 'at least 10×', whole.hand >= 10 * whole.report);
  print(
    '  against 100 MB',
    `${times(whole.report / tenth.report)} of ${ours(tenth)}`,
    'at most 12×',
    whole.report <= 12 * tenth.report,
  );
});

test('100,000 small requests', () => {
  const [many, few] = [measure(writeSmallRequests, 1e5), measure(writeSmallRequests, 1e4)];
  print('100,000 small requests: report', ours(many));
  print(
    '  against 10,000',
    `${times(many.report / few.report)} of ${ours(few)}`,
    'at most 12×',
    many.report <= 12 * few.report,
  );
});

test('nothing repeats', () => {
  const figures = measure(writeUnrelated, 3e8, 'hand');
  print('300 MB in which nothing repeats: report', ours(figures));
  const ratio = figures.report / figures.hand;
  print('  against by hand', `${times(ratio)} of ${seconds(figures.hand)}`, 'at most 1.5×', ratio <= 1.5);
});
