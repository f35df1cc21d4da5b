import { expect, test } from 'vitest';
import { findLogs } from '../../src/formats/find-logs';
import { linesOf } from '../support/chat';
import { fixture, readingAt, recordsIn, saved, temporaryFolder } from '../support/logs';
import { writeFiles } from '../support/overview';

test('Qwen Code’s chat has its replies, and the calls of its sub-agents and its summary', () => {
  const { requests, description, problems } = readingAt(fixture('agents/qwen-code.jsonl'));
  expect(problems).toEqual([]);
  expect(description).toMatchObject({ agent: 'Qwen Code', title: 'When is the next ferry?', project: '/ferry' });
  expect(requests.map(({ usage }) => usage.cacheRead / 1000)).toEqual([0, 162, 164, 164, 166, 0, 164]);
  const own = requests.filter(({ exchange }) => !exchange.side);
  expect(own.map((request) => request.break?.cause ?? request.verdict)).toEqual(['uncached', 'hit', 'history-dropped']);
});

test('a response that Qwen Code notes without a reply’s row is billed', () => {
  const rows = recordsIn(fixture('agents/qwen-code.jsonl'));
  const { requests } = readingAt(saved(linesOf(rows.toSpliced(3, 1))));
  expect(requests).toHaveLength(7);
  expect(requests[0]).toMatchObject({ exchange: { side: true }, usage: { input: 162_000 } });
});

test('Qwen Code’s chats are found', () => {
  const home = writeFiles(temporaryFolder(), { '.qwen/projects/-ferry/chats/one.jsonl': '{}' });
  expect(findLogs({ home, env: {}, workspaces: [] })).toMatchObject([{ producer: 'Qwen Code' }]);
});
