import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { findLogs } from '../../src/formats/usual-places';
import { temporaryFolder } from '../support/logs';

test('logs are found where their producers put them, newest first', () => {
  const root = temporaryFolder();
  const logs = [
    ['OpenClaw', 'state/logs/anthropic-payload.jsonl'],
    ['Claude Code', 'home/.claude/projects/ferry/a.jsonl'],
    ['claude-tap', 'work/.traces/2026-06-01/trace_1.jsonl'],
    ['claude-trace', 'work/.claude-trace/log-1.jsonl'],
  ].map(([producer, name], age) => {
    const path = join(root, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, '{}');
    writeFileSync(`${path}.html`, '');
    utimesSync(path, 1000 - age, 1000 - age);
    return { producer, path, size: 2 };
  });
  const where = {
    home: join(root, 'home'),
    env: { OPENCLAW_STATE_DIR: join(root, 'state') },
    workspaces: [join(root, 'work')],
  };
  expect(findLogs(where)).toMatchObject(logs);
  expect(findLogs({ home: join(root, 'nowhere'), env: {}, workspaces: [] })).toEqual([]);
});
