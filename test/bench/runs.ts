import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { temporaryFolder } from '../support/logs';
import { bringIntoMemory, median } from './figures';

export const ROUNDS = 5;
const PROGRAMS = {
  report: ['dist/cli.js', 'report', '--json'],
  hand: ['test/bench/baseline.mjs', 'hand'],
  parse: ['test/bench/baseline.mjs', 'parse'],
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
export function measure(write, amount, ...baselines) {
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

export const seconds = (value) => `${value.toFixed(2)} s`;
export const times = (value) => `${value.toFixed(1)}×`;
export const ours = ({ report, megabytes }) => `${seconds(report)}, ${megabytes.toFixed(0)} MB`;
