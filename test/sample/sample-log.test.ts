import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { run } from '../../src/cli/run';
import { sourcePattern } from '../../src/present/source-pattern';
import { fixedSampleLog, sampleLog } from '../../src/sample/sample-log';
import { reportOn, saved, sessionOn } from '../support/logs';

test('the sample is small, and the same every time', () => {
  expect(Buffer.byteLength(sampleLog())).toBeLessThan(1.5e6);
  expect(sampleLog()).toBe(sampleLog());
});

test('it tells the incident to the token, and then the story of a message id', () => {
  const { requests, findings } = reportOn(sampleLog());
  const incident = requests.slice(0, 6);
  expect(incident.map(({ usage, break: broke }) => [usage.cacheWrite, usage.cacheRead, broke?.cause])).toEqual([
    [1044, 175_662, undefined],
    [178_577, 0, 'tools-changed'],
    [1942, 178_577, undefined],
    [541, 180_519, undefined],
    [142_537, 36_654, 'compaction'],
    [144_448, 36_654, 'compaction'],
  ]);
  expect(incident[1].break.divergences).toMatchObject([
    { path: 'tools[3].description', offset: 9 },
    { path: 'system[1].text', offset: 16_086 },
  ]);
  expect(findings.map((finding) => finding.cause)).toEqual([
    'compaction',
    'tools-changed',
    'volatile-value',
    'system-changed',
  ]);
  expect(findings[0].lostTokens + findings[1].lostTokens).toBe(461_780);
  expect(findings[0].wasted + findings[1].wasted).toBeCloseTo(1.59, 2);
});

test('each step leads to the functions of the sample’s source that it changes', async () => {
  const functions = readFileSync('media/sample-source/purser.py', 'utf8').split('\ndef ');
  const session = await sessionOn(sampleLog());
  const found = session.summary().findings.map(({ id }) => {
    const pattern = new RegExp(sourcePattern(session.findingSourceWords(id)));
    return functions.filter((text) => pattern.test(text)).map((text) => text.split('(')[0]);
  });
  expect(found).toEqual([['make_room'], ['tools_for', 'chat_system'], ['web_system']]);
});

test('the fixed run costs what the plan promised, is healthy, and passes the check', async () => {
  const { health, items, totals } = reportOn(fixedSampleLog());
  expect([health, items]).toMatchObject(['healthy', [{ status: 'accepted', reason: 'rare-trims', lines: [5] }]]);
  const { cost, costAfter } = reportOn(sampleLog()).plan;
  expect(Math.abs(totals.cost - costAfter)).toBeLessThan(0.05 * cost);
  expect(await run(['check', saved(fixedSampleLog())])).toMatchObject({ status: 0 });
});
