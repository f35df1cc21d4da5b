import { test } from 'vitest';
import { print } from './figures';
import { measure, ours, seconds, times } from './runs';
import { RESULTS, writeTranscript } from './transcripts';

const compacting = { requests: 33_000, result: RESULTS.ordinary, compactEvery: 150 };

test.each([
  ['300 MB, 33,000 requests, a compaction every 150', compacting],
  ['  the same with usage only, as older versions write', { ...compacting, recordsRequests: false }],
  ['600 requests, each with 100 KB of toolUseResult', { requests: 600, result: RESULTS.largeCopy }],
  ['150 requests, each with a 300 KB screenshot', { requests: 150, result: RESULTS.screenshot }],
])('transcript: %s', (shape, options) => {
  const figures = measure(writeTranscript, options, 'parse');
  const ratio = figures.report / figures.parse;
  print(shape, ours(figures));
  print('  against JSON.parse', `${times(ratio)} of ${seconds(figures.parse)}`, 'at most 5×', ratio <= 5);
});

test.each([
  ['5,000 small requests in one context', { requests: 5000 }, { requests: 500 }],
  ['200 parallel tool calls a request', { requests: 50, calls: 200 }, { requests: 50, calls: 20 }],
])('transcript: %s', (shape, ...sizes) => {
  const [whole, tenth] = sizes.map((size) => measure(writeTranscript, { ...size, result: RESULTS.small }));
  const ratio = whole.report / tenth.report;
  print(shape, ours(whole));
  print('  against a tenth', `${times(ratio)} of ${ours(tenth)}`, 'at most 12×', ratio <= 12);
});
