import { expect, test } from 'vitest';
import { version } from '../../package.json';
import { run } from '../../src/cli/run';
import { Chat, logWithChange } from '../support/chat';
import { fixture, reportAt, saved } from '../support/logs';

const BROKEN = fixture('plain.jsonl');
const statusOf = async (...args) => (await run(['report', ...args])).status;

test('the gates trip with 1, and the report is still printed', async () => {
  expect(await statusOf(BROKEN)).toBe(0);
  expect(await run(['report', BROKEN, '--fail-on-break'])).toEqual({
    ...(await run(['report', BROKEN])),
    status: 1,
    message: 'The log has 1 break.',
  });
  expect(await statusOf(saved(Chat.warm().log), '--fail-on-break', '--max-wasted', '0')).toBe(0);
  // The break wastes 1,610 tokens at $3.45 a million.
  expect([await statusOf(BROKEN, '--max-wasted', '0.0055'), await statusOf(BROKEN, '--max-wasted=0.0056')]).toEqual([
    1, 0,
  ]);
});

test('an unpriced break cannot pass --max-wasted until it has a price', async () => {
  const log = saved(logWithChange('a', 'b').replaceAll('claude-sonnet-4-6', 'ferry-1'));
  expect(await run(['report', log, '--max-wasted', '100'])).toMatchObject({
    status: 1,
    message: expect.stringContaining('--prices'),
  });
  const prices = saved('\ufeff{"ferry-1": {"input": 1, "cacheRead": 0.1, "output": 5}}', 'prices.json');
  expect(await statusOf(log, '--max-wasted', '100', '--prices', prices)).toBe(0);
});

test.each([
  [[], 'Usage: prefixbreak COMMAND'],
  [[BROKEN], `Did you mean: prefixbreak report ${BROKEN}`],
  [['reprot', BROKEN], 'Did you mean: prefixbreak report\n'],
  [['help', 'chek'], 'Did you mean: prefixbreak check\n'],
  [['analyse'], 'The commands are report, overview,'],
  [['--json', 'report', BROKEN], 'Options go after the command'],
  [['report'], 'Expected: prefixbreak report LOG'],
  [['report', BROKEN, BROKEN], 'prefixbreak overview PATH'],
  [['report', fixture('')], 'prefixbreak overview PATH'],
  [['report', BROKEN, '--jsn'], "'--jsn'.\nSee prefixbreak report --help."],
  [['report', BROKEN, '--prices', 'gone.json'], '--prices gone.json: The file does not exist'],
  [['report', BROKEN, '--json', '--markdown'], 'either --json or --markdown'],
  [['report', BROKEN, '--excerpts'], 'goes with --markdown'],
  [['report', BROKEN, '--max-wasted', '$5'], 'a number of dollars'],
  [['report', BROKEN, '--prices', BROKEN], '--prices: The file has a JSON syntax error'],
  [['report', 'gone.jsonl'], 'gone.jsonl: The file does not exist'],
])('%j gives no report', async (args, message) => {
  expect(await run(args)).toEqual({ status: 2, message: expect.stringContaining(message) });
});

test.each(['codex-trace', 'claude-code-bodies'])('the folder %s is one log, and gets its report', async (name) => {
  expect(await run(['report', fixture(name)])).toMatchObject({ status: 0, output: expect.stringContaining('1 break') });
});

const COMMANDS = ['report', 'overview', 'check', 'compare', 'preview', 'record', 'redact'];

test.each(COMMANDS)('the help of %s has an example that it accepts, and fits 80 columns as it is', async (name) => {
  const help = await run(['help', name]);
  expect(help).toEqual(await run([name, '--help']));
  expect(help.output).not.toMatch(/^.{81}/m);
  const [, example] = new RegExp(`Example:\n  prefixbreak ${name} ([^>\n]+)`).exec(help.output);
  const { [name]: command } = await import(`../../src/cli/${name}.ts`);
  expect(command.parse(example.trim().split(' '))).toBeTypeOf('object');
});

test('the help opens with the commands', async () => {
  const help = await run(['--help']);
  expect(help.output.split('\n\n')[1].match(/(?<=^ {2})\w+/gm)).toEqual(COMMANDS);
  expect(await run(['help'])).toEqual({ status: 0, output: help.output });
  expect(await run(['--version'])).toEqual({ status: 0, output: version });
});

test('the JSON report keeps every field that has been released', () => {
  const [dollars, text, hash] = [expect.any(Number), expect.any(String), expect.stringMatching(/^[0-9a-f]{8}$/)];
  const report = reportAt(BROKEN);
  expect(report).toMatchObject({
    version: 1,
    findings: [
      {
        cause: 'volatile-value',
        lines: [3],
        lostTokens: 1610,
        wasted: dollars,
        saving: dollars,
        estimated: false,
        summary: text,
        advice: text,
      },
    ],
    problems: [],
    notices: [],
    oneHourEntries: null,
    totals: {
      requests: 4,
      breaks: 1,
      cost: dollars,
      wasted: dollars,
      lostTokens: 1610,
      estimatedRequests: 0,
      unknownRequests: 0,
      unpricedRequests: 0,
      problems: 0,
    },
  });
  expect(report.requests[2]).toMatchObject({
    line: 3,
    time: '2026-06-01T08:00:30.000Z',
    model: 'claude-sonnet-4-6',
    conversation: text,
    turn: text,
    previousLine: 2,
    hashes: { tools: hash, system: hash, messages: hash },
    messageCount: 5,
    usage: { input: 3, cacheWrite: 1668, cacheRead: 0, output: 50, source: 'logged' },
    cost: dollars,
    verdict: 'break',
    break: {
      cause: 'volatile-value',
      evidence: 'confirmed',
      summary: text,
      lostTokens: 1610,
      wasted: dollars,
      saving: dollars,
      estimated: false,
      readEndedAt: null,
      divergences: [
        {
          segment: 'system',
          cause: 'volatile-value',
          path: 'system[1].text',
          offset: 4016,
          before: expect.stringContaining('message_id: 12847'),
          after: expect.stringContaining('message_id: 12848'),
        },
      ],
    },
  });
});
