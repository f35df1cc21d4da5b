import { execFileSync, spawnSync } from 'node:child_process';
import { closeSync, openSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect } from 'vitest';
import { temporaryFolder } from '../support/logs';
import { bringIntoMemory, median, print } from './figures';

export const ROUNDS = 5;
const PROGRAMS = {
  report: ['dist/cli.js', 'report', '--json'],
  hand: ['test/bench/baseline.mjs', 'hand'],
  parse: ['test/bench/baseline.mjs', 'parse'],
  split: ['test/bench/baseline.mjs', 'split'],
};

const RELEASE_0_3_0 = '36e3a09';

/** Builds that release from the repository's history, and gives its command line. */
export function builtRelease() {
  const cwd = temporaryFolder();
  execFileSync('git', ['archive', '--output', join(cwd, 'source.tar'), RELEASE_0_3_0]);
  execFileSync('tar', ['xf', 'source.tar'], { cwd });
  symlinkSync(resolve('node_modules'), join(cwd, 'node_modules'));
  execFileSync(process.execPath, ['esbuild.mjs'], { cwd });
  return join(cwd, 'dist/cli.js');
}

/** Runs a script once, with its standard output in the file `outputPath`. */
export function runOnce(command, outputPath, { node = process.execPath, env = {}, expectedStatus = 0 } = {}) {
  const output = openSync(outputPath, 'w');
  const start = performance.now();
  const args = ['--require', './test/bench/peak-memory.cjs', ...command];
  const { status, stderr } = spawnSync(node, args, { env, stdio: ['ignore', output, 'pipe'], encoding: 'utf8' });
  const seconds = (performance.now() - start) / 1000;
  closeSync(output);
  expect(status, stderr).toBe(expectedStatus);
  const kibibytes = Number(stderr.trim().split('\n').at(-1));
  return { seconds, megabytes: (kibibytes * 1024) / 1e6, stderr };
}

export const totalsIn = (path) => JSON.parse(readFileSync(path, 'utf8')).totals;

/** The programs take turns, so that a slow minute of the machine slows them all. A wrong report has no time. */
export function measure(write, amount, ...baselines) {
  const log = join(temporaryFolder(), 'log.jsonl');
  const { requests, breaks } = write(log, amount);
  const programs = ['report', ...baselines];
  const commands = programs.map((program) =>
    program === 'release' ? [builtRelease(), 'report', '--json'] : PROGRAMS[program],
  );
  const rounds = Array.from({ length: ROUNDS }, () =>
    programs.map((program, at) => {
      bringIntoMemory(log);
      return runOnce([...commands[at], log], `${log}.${program}`);
    }),
  );
  expect(totalsIn(`${log}.report`)).toMatchObject({ requests, breaks, problems: 0 });
  rmSync(log);
  return {
    ...Object.fromEntries(programs.map((name, index) => [name, median(rounds.map((round) => round[index].seconds))])),
    megabytes: Math.max(...rounds.map(([report]) => report.megabytes)),
  };
}

export const seconds = (value) => `${value.toFixed(2)} s`;
export const times = (value) => `${value.toFixed(1)}×`;
export const ours = ({ report, megabytes }) => `${seconds(report)}, ${megabytes.toFixed(0)} MB`;

export function printAgainstRelease({ report, release }, most = undefined) {
  const figure = `${(report / release).toFixed(2)}× of ${seconds(release)}`;
  print('  against release 0.3.0', figure, most && `at most ${most}×`, report <= most * release);
}
