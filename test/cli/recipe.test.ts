import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { files, version } from '../../package.json';
import { builtCli } from '../support/built-cli';
import { recordsIn, reportAt, temporaryFolder, verdictsOf } from '../support/logs';
import { writeFiles } from '../support/overview';

/** A project with the tarball in it. `npm pack` would build in the checkout, so the test's own build is packed. */
function project(agent) {
  const scripts = { 'test:agent': `node "${resolve('test/support', agent)}"` };
  const folder = writeFiles(temporaryFolder(), { 'package.json': JSON.stringify({ scripts }) });
  const packed = temporaryFolder();
  for (const name of ['package.json', ...files]) {
    const source = name === 'dist' ? dirname(builtCli().path) : name;
    if (existsSync(source)) cpSync(source, join(packed, 'package', name), { recursive: true });
  }
  execFileSync('tar', ['czf', join(folder, `prefixbreak-${version}.tgz`), 'package'], { cwd: packed });
  return folder;
}

/** Runs the manual's recipe as written, offline and with no key. */
function runRecipe(cwd, variables = {}) {
  const [, recipe] = /### In CI[^]*?```sh\n([^]*?)```/.exec(readFileSync('docs/command-line.md', 'utf8'));
  const env = { PATH: process.env.PATH, HOME: cwd, npm_config_offline: 'true', npm_config_update_notifier: 'false' };
  return spawnSync('sh', ['-ec', recipe], { cwd, env: { ...env, ...variables }, encoding: 'utf8' });
}

describe.skipIf(process.platform === 'win32')('the manual’s recipe for CI', () => {
  test('fails on a clock, and passes without it in the same folder', () => {
    const cwd = project('sdk-agent.mjs');
    expect(runRecipe(cwd, { CLOCK: '1' })).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/check: FAIL[^]*volatile-value/),
    });
    const { status, stdout } = runRecipe(cwd);
    expect([status, stdout]).toEqual([0, expect.stringMatching(/check: PASS[^]*12 requests/)]);
    expect(stdout.match(/^This is answer \d+\.$/gm)).toHaveLength(12);
  });

  test.each([
    ['the Vercel AI SDK', 'sdk-agent-vercel.mjs', 4],
    ['LangChain', 'sdk-agent-langchain.mjs', 3],
  ])('runs a tool loop with %s, and sees a break inside one', (_, agent, apis) => {
    const cwd = project(agent);
    const { status, stdout, stderr } = runRecipe(cwd);
    expect([status, stdout], stderr).toEqual([0, expect.stringContaining('check: PASS')]);
    expect(stdout.match(/^The tool ran\.\nThis is answer \d+\.$/gm)).toHaveLength(apis * 2);
    expect(stdout.match(/^Booked: \{"ferry":"mock"/gm)).toHaveLength(apis);
    const log = join(cwd, 'cache-test.jsonl');
    const streamed = recordsIn(log).map(({ response }) => typeof response === 'string');
    expect(streamed).toEqual(Array(apis).fill([false, false, true, true, false]).flat());
    // The mock's zeros must not pass for a measurement.
    for (const { usage } of reportAt(log).requests) expect(usage?.output ?? null).toBeNull();

    expect(runRecipe(cwd, { TOOL_CHANGES_PROMPT: '1' })).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('check: FAIL'),
    });
    const breaks = verdictsOf(reportAt(log)).map((verdict) => verdict === 'break');
    expect(breaks).toEqual(Array(apis).fill([false, true, false, true, false]).flat());
  });
});
