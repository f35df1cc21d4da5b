import { cpus } from 'node:os';
import { test } from 'vitest';
import { print } from './figures';
import { measure, ours, printAgainstRelease, ROUNDS, seconds, times } from './runs';
import {
  writeBodiesAsStrings,
  writeClaudeTrace,
  writeClocked,
  writeClockedSteps,
  writeGateway,
  writeLongContexts,
  writeOpenClaw,
  writeResponses,
  writeShortConversations,
  writeSmallRequests,
  writeUnrelated,
} from './traffic';

print(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0].model}`, `median of ${ROUNDS}`);

test.each([
  ['OpenClaw', writeOpenClaw],
  ['claude-trace', writeClaudeTrace],
  ['Responses', writeResponses],
])('1 GB of %s', (format, write) => {
  const whole = measure(write, 1e9, 'hand', 'split');
  const tenth = measure(write, 1e8);
  print(`${format}, 1 GB: by hand; reading and splitting`, `${seconds(whole.hand)}; ${seconds(whole.split)}`);
  print('  report', ours(whole), 'under 256 MB', whole.megabytes < 256);
  print('  faster than by hand', times(whole.hand / whole.report), 'at least 12×', whole.hand >= 12 * whole.report);
  print(
    '  against 100 MB',
    `${times(whole.report / tenth.report)} of ${ours(tenth)}`,
    'at most 12×',
    whole.report <= 12 * tenth.report,
  );
});

test.each([
  ['200 conversations at once, 250 KB a request', writeGateway],
  ['Six conversations at once, 4 MB a request', writeLongContexts],
  ['A clock at the start of a 100 KB system prompt', writeClocked],
  ['The same clock, in conversations of 100 steps', writeClockedSteps],
  ['Bodies as strings of JSON', writeBodiesAsStrings],
])('%s', (shape, write) => {
  const figures = measure(write, 1e9, 'hand');
  const ratio = figures.hand / figures.report;
  print(`${shape}, 1 GB`, ours(figures), 'under 512 MB', figures.megabytes < 512);
  print('  faster than by hand', `${times(ratio)} of ${seconds(figures.hand)}`, 'at least 3×', ratio >= 3);
});

test('100,000 small requests', () => {
  const [many, few] = [measure(writeSmallRequests, 1e5, 'release'), measure(writeSmallRequests, 1e4)];
  print('100,000 small requests: report', ours(many), 'at most 450 MB', many.megabytes <= 450);
  printAgainstRelease(many, 0.65);
  print(
    '  against 10,000',
    `${times(many.report / few.report)} of ${ours(few)}`,
    'at most 12×',
    many.report <= 12 * few.report,
  );
});

test('the main log beside the last release', () => {
  const figures = measure(writeOpenClaw, 1e9, 'release');
  print('OpenClaw, 1 GB: report', ours(figures));
  printAgainstRelease(figures, 0.8);
});

test('20,000 short conversations', () => {
  const [many, few] = [measure(writeShortConversations, 20_000, 'release'), measure(writeShortConversations, 2000)];
  print('20,000 short conversations that share their rules: report', ours(many), 'under 512 MB', many.megabytes < 512);
  printAgainstRelease(many);
  print(
    '  against 2,000',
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
