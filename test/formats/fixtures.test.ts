import { readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { reportPage } from '../../src/present/reports/report';
import { PLAIN } from '../../src/present/reports/screen';
import { inTerminal } from '../../src/present/reports/write';
import { linesOf } from '../support/chat';
import { FIXTURES, PLANTED_KEY } from '../support/fixtures';
import {
  copyOfFixture,
  diffOf,
  fixture,
  jsonOf,
  readingAt,
  recordsIn,
  replaceFile,
  reportAt,
  sessionAt,
  verdictsOf,
} from '../support/logs';
import { SEEDED } from '../support/seeded';

const asciiOnly = (json) =>
  json.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
const pythonJson = (value) => asciiOnly(JSON.stringify(value, null, 1).replace(/,\n */g, ', ').replace(/\n */g, ''));

/** Inside a schema or a tool's input, key order is content. */
function withKeysReversed(value) {
  if (Array.isArray(value)) return value.map(withKeysReversed);
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).reverse();
  return Object.fromEntries(
    entries.map(([key, child]) => [
      key,
      /^(input|input_schema|parameters)$/.test(key) ? child : withKeysReversed(child),
    ]),
  );
}

const SPELLINGS = {
  'a byte order mark': (records) => `\ufeff${linesOf(records)}`,
  CRLF: (records) => linesOf(records).replaceAll('\n', '\r\n'),
  'no last line break': (records) => linesOf(records).trimEnd(),
  'blank lines at the end': (records) => `${linesOf(records)}\n \r\n\n`,
  "Python's spacing and escapes": (records) => records.map(pythonJson).join('\n'),
  'another key order': (records) => linesOf(records.map(withKeysReversed)),
  'unknown fields': (records) => linesOf(records.map((record) => ({ host: { tags: [1, null] }, ...record }))),
  'times in another zone': (records) => linesOf(records).replace(/T08:(\d\d:\d\d\.\d+)Z"/g, ' 16:$1+08:00"'),
};

describe.each(FIXTURES)('$name', ({ name, path, cause = 'volatile-value' }) => {
  const clean = reportAt(fixture(name));

  test('has one break, on its third request', () => {
    expect(verdictsOf(clean).slice(1)).toEqual(['hit', 'break', 'hit']);
    expect(clean.requests[2].break).toMatchObject({ cause, evidence: 'confirmed' });
    expect(clean.requests[2].previousLine).toBe(clean.requests[1].line);
    expect(clean.requests.map(({ usage }) => usage.input + usage.cacheWrite + usage.cacheRead)).toEqual([
      1511, 1613, 1671, 1782,
    ]);
    expect(clean.requests.map(({ turn }) => turn === clean.requests[0].turn)).toEqual([true, true, false, false]);
    expect(clean.problems).toEqual([]);
  });

  test.runIf(path)('has a diff that lands on the digit', async () => {
    const { line, break: broke } = clean.requests[2];
    expect(broke.divergences.map((divergence) => divergence.path)).toEqual([path]);
    const sides = diffOf(await sessionAt(fixture(name)), `r${line}`);
    expect(sides.map(({ lead, marked }) => `${lead.slice(-16)}|${marked}`)).toEqual([
      'message_id: 1284|7',
      'message_id: 1284|8',
    ]);
  });

  test.each(Object.entries(SPELLINGS))('reads the same with %s', (_, spell) => {
    const copy = copyOfFixture(name);
    writeFileSync(copy, spell(recordsIn(copy)));
    expect(reportAt(copy)).toEqual(clean);
  });

  test('cut, spliced and flipped, it never crashes, shows no key, and loses no good line', () => {
    const whole = readFileSync(fixture(name));
    const copy = copyOfFixture(name);
    const lines = whole.toString('latin1').split('\n');
    const damage = fc.tuple(fc.constantFrom('cut', 'splice', 'flip'), fc.nat(), fc.nat(), fc.nat());
    fc.assert(
      fc.property(damage, ([kind, which, place, other]) => {
        const index = which % (lines.length - 1);
        const line = lines[index];
        const at = place % line.length;
        const flipped = String.fromCharCode(line.charCodeAt(at) ^ (1 << (other % 8))).replace('\n', ' ');
        const rest = { cut: '', splice: line.slice(other % line.length), flip: flipped + line.slice(at + 1) }[kind];
        replaceFile(copy, Buffer.from(lines.with(index, line.slice(0, at) + rest).join('\n'), 'latin1'));

        const reading = readingAt(copy);
        const report = JSON.parse(jsonOf(reading));
        const goodLines = clean.requests.map((request) => request.line).filter((number) => number !== index + 1);
        expect(report.requests.map((request) => request.line)).toEqual(expect.arrayContaining(goodLines));
        // A row that only ends a call has lost its prompt with the row that started it.
        const mayBeBad = [
          index + 1,
          ...reading.requests.flatMap(({ outline, line }) => (!outline && name.includes('trace') ? line : [])),
        ];
        expect(report.problems.filter((problem) => !mayBeBad.includes(problem.line))).toEqual([]);
        expect(inTerminal(reportPage(reading), PLAIN)).not.toContain(PLANTED_KEY.slice(-12));
      }),
      { ...SEEDED, numRuns: 150 },
    );
  });
});
