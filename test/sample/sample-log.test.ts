import { expect, test } from 'vitest';
import { sampleLog } from '../../src/sample/sample-log';
import { reportOn } from '../support/logs';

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
    'system-changed',
    'volatile-value',
  ]);
  expect(findings[0].lostTokens + findings[1].lostTokens).toBe(461_780);
  expect(findings[0].wasted + findings[1].wasted).toBeCloseTo(1.59, 2);
});
