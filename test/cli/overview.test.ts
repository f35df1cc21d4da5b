import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { builtCli } from '../support/built-cli';
import { logWithChange } from '../support/chat';
import { temporaryFolder } from '../support/logs';
import { HEALTHY, PAUSED, transcript, writeFiles } from '../support/overview';

const overviewIn = (home, ...args) =>
  spawnSync(process.execPath, [builtCli().path, 'overview', ...args], {
    cwd: home,
    env: { HOME: home, USERPROFILE: home },
    encoding: 'utf8',
  });

test('it reads the usual places in threads, and new prices are not answered from the cache', () => {
  const home = writeFiles(temporaryFolder(), {
    '.claude/projects/ferry/a.jsonl': transcript('a', HEALTHY),
    '.claude/projects/ferry/a/subagents/agent-1.jsonl': transcript('one', PAUSED),
    '.claude/projects/dock/b.jsonl': transcript('b', HEALTHY),
    'prices.json': '{"claude-sonnet-4-6": {"input": 6, "cacheRead": 0.6, "output": 30}}',
  });
  const totalsOf = (...args) => JSON.parse(overviewIn(home, '--json', ...args).stdout).totals;
  expect(totalsOf()).toMatchObject({ logs: 2, requests: 7, breaks: 1, cost: expect.closeTo(1.59) });
  expect(totalsOf().planSaving).toBeCloseTo(0.12);
  // This transcript has no prompts and no pause, so what a plan would save is unknown.
  expect(totalsOf('.claude/projects/dock').planSaving).toBeNull();
  expect(totalsOf('--prices', join(home, 'prices.json')).cost).toBeCloseTo(3.18);
  expect(totalsOf('.claude/projects/dock').requests).toBe(2);
  expect(overviewIn(home)).toMatchObject({
    status: 0,
    stderr: '',
    stdout: expect.stringContaining('Set `"subagentPromptCacheTtl": "1h"`'),
  });
  expect(overviewIn(home, '--since', '2999-01-01')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^No requests since 2999-01-01\.\n.*a longer period/),
  });
});

test('the Markdown is one page of totals and fixes, with no path and no prompt text', () => {
  const home = writeFiles(temporaryFolder(), {
    'dock/a.jsonl': transcript('a', PAUSED),
    'dock/c.jsonl': transcript('c', [...HEALTHY, [30, 0, 200_000]]),
    'dock/b.jsonl': logWithChange('Harbour code 1', 'Harbour code 2'),
  });
  const { status, stdout } = overviewIn(home, 'dock', '--markdown');
  expect(status).toBe(0);
  expect(stdout).toMatch(/^# Prompt cache overview\n\n\*\*\S+ spent\. About \S+ with one fix/);
  expect(stdout).toMatch(/## What to fix\n\n1\. \*\*Volatile value[^]*## Also found[^]*## Where the money went/);
  expect(stdout).not.toMatch(/Harbour|tide|dock|ferry|About a/);
  expect(overviewIn(home, 'dock', '--markdown', '--excerpts').stdout).toContain('The tide table');
});

test.each([
  [[], 'stdout', 'No logs were found'],
  [['gone'], 'stdout', 'gone: The file does not exist'],
  [['gone', '--since', '7d'], 'stdout', 'gone: The file does not exist'],
  [['--since', 'Tuesday'], 'stderr', '--since takes a period'],
])('%j exits with 2, and says why', (args, stream, words) => {
  expect(overviewIn(temporaryFolder(), ...args)).toMatchObject({ status: 2, [stream]: expect.stringContaining(words) });
});
