import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LineFault, MAX_DEPTH } from '../../src/log/faults';
import { SharingParser } from '../../src/log/sharing-parser';
import { SEEDED } from '../support/seeded';

const space = fc.constantFrom('', '', '', ' ', '\t', '\r', '  ');
const inString = fc.constantFrom(
  ...['a', '[', ']', '{', '}', ',', ':', ' ', '末', '😀', '[0]', 'x'.repeat(47), 'y'.repeat(2100)],
  ...['\\"', '\\\\', '\\/', '\\n', '\\u0022', '\\u005c', '\\ud83d\\ude00', '\\ud800'],
);
const string = fc.array(inString, { maxLength: 4 }).map((pieces) => `"${pieces.join('')}"`);
const key = fc.oneof(fc.constantFrom('"a"', '"\\u0061"', '"b"', '"__proto__"', '"0"'), string);
const literal = fc.constantFrom('null', 'true', 'false', '0', '-0', '12', '123', '1.5e3', '1E400');
const spaced = (text) => fc.tuple(space, text, space).map((pieces) => pieces.join(''));
const listOf = (open, item, close) => fc.array(item, { maxLength: 4 }).map((items) => open + items.join(',') + close);

/** JSON as text, since a value could not carry its spacing, escapes and duplicate keys. */
const { json } = fc.letrec((tie) => ({
  json: spaced(fc.oneof({ maxDepth: 4 }, literal, string, tie('array'), tie('object'))),
  array: listOf('[', tie('json'), ']'),
  object: listOf(
    '{',
    fc.tuple(spaced(key), tie('json')).map((pair) => pair.join(':')),
    '}',
  ),
}));

/** Lines that keep reusing a few elements, in runs long enough to be joined. */
const relatedLines = fc
  .tuple(fc.array(json, { minLength: 1, maxLength: 6 }), fc.array(fc.nat(), { minLength: 90, maxLength: 90 }))
  .chain(([elements, order]) =>
    fc.array(
      fc.tuple(fc.nat(90), fc.nat(200), json).map(([length, edited, other]) => {
        const items = order
          .slice(0, length)
          .map((pick, index) => (pick % 3 ? `{"n":${index},"v":${elements[pick % elements.length]}}` : elements[0]))
          .map((item, index) => (index === edited ? other : item));
        return `{"head":${other},"body":{"messages":[${items.join(',')}]}}`;
      }),
      { minLength: 4, maxLength: 10 },
    ),
  );

function outcome(parse, refusal) {
  try {
    const value = parse();
    return { value, keyOrder: JSON.stringify(JSON.parse(JSON.stringify(value))) };
  } catch (error) {
    expect(error).toBeInstanceOf(refusal);
    return 'refused';
  }
}

function expectSameAsJsonParse(parser, bytes) {
  expect(outcome(() => parser.parse(bytes), LineFault)).toEqual(
    outcome(() => JSON.parse(bytes.toString()), SyntaxError),
  );
}

test('any spelling parses as JSON.parse has it', () => {
  const parser = new SharingParser();
  fc.assert(
    fc.property(json, (text) => expectSameAsJsonParse(parser, Buffer.from(text))),
    { ...SEEDED, numRuns: 3000 },
  );
});

test('lines that repeat each other parse as JSON.parse has them', () => {
  fc.assert(
    fc.property(relatedLines, (lines) => {
      const parser = new SharingParser();
      for (const line of lines) expectSameAsJsonParse(parser, Buffer.from(line));
    }),
    SEEDED,
  );
});

test('a damaged line is refused exactly when JSON.parse refuses it, also after its whole twin', () => {
  const byte = fc.constantFrom(...Buffer.from('"\\[]{},: 01e\0\f'), 0xff, 0xe6);
  const damage = fc.tuple(fc.nat(), fc.nat(2), fc.array(byte, { maxLength: 2 }), fc.boolean());
  const lines = fc.oneof(
    json,
    relatedLines.map((all) => all[0]),
  );
  const parser = new SharingParser();
  fc.assert(
    fc.property(lines, fc.array(damage, { minLength: 5 }), (line, damages) => {
      const whole = Buffer.from(line);
      for (let times = 0; times < 4; times++) parser.parse(whole);
      for (const [place, removed, added, cut] of damages) {
        const at = place % whole.length;
        const rest = cut ? Buffer.alloc(0) : whole.subarray(at + removed);
        expectSameAsJsonParse(parser, Buffer.concat([whole.subarray(0, at), Buffer.from(added), rest]));
      }
      expectSameAsJsonParse(parser, whole);
    }),
    { ...SEEDED, numRuns: 500 },
  );
});

test('an element that keeps coming is the same object each time, wherever the line has its buffer', () => {
  const parser = new SharingParser();
  const buffer = Buffer.alloc(100);
  const parse = (text) => parser.parse(buffer.subarray(0, buffer.write(text))).messages;
  parse('{"messages":[{"a":1}]}');
  const [first] = parse('{"messages":[{"a":1},{"b":2}]}');
  expect(parse('{"other":0,"messages":[{"a":1},{"c":3}]}')[0]).toBe(first);
  expect(parse('{"messages":[{"a":2}]}')).toEqual([{ a: 2 }]);
});

test('a long string that has repeated is expected again, as a value or as a key', () => {
  const parser = new SharingParser();
  const long = `"${'y'.repeat(3000)}"`;
  for (let times = 0; times < 3; times++) parser.parse(Buffer.from(`{"a":${long}}`));
  const before = parser.newBytes;
  for (const line of [`{"b":${long},"c":1}`, `{${long}:1}`]) expectSameAsJsonParse(parser, Buffer.from(line));
  expect(parser.newBytes - before).toBeLessThan(100);
  expectSameAsJsonParse(parser, Buffer.from(`{"a":${long.replace(/y"$/, '\\"')}}`));
});

test('the depth limit also holds for an element that was first seen higher up', () => {
  const parser = new SharingParser();
  const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
  for (let times = 0; times < 3; times++) parser.parse(Buffer.from(`{"a":${nested(MAX_DEPTH - 1)}}`));
  expect(() => parser.parse(Buffer.from(`{"a":{"b":${nested(MAX_DEPTH - 1)}}}`))).toThrow('too-deep');
});

const lineOfDepth = (open, close, depth) => `{"a":${open.repeat(depth - 1)}1${close.repeat(depth - 1)}}`;

test.each([
  ['a whole line', '{"a":[1,{"b":"末"}],"__proto__":[]}'],
  ['NaN', '{"a":[NaN]}'],
  ['a line that is cut off', '{"a":[{"b":"c'],
  ['a garbled line', '{"a":[1 2]}'],
  ['arrays at the depth limit', lineOfDepth('[', ']', MAX_DEPTH)],
  ['arrays past it', lineOfDepth('[', ']', MAX_DEPTH + 1)],
  ['objects at the depth limit', lineOfDepth('{"a":', '}', MAX_DEPTH)],
  ['objects past it', lineOfDepth('{"a":', '}', MAX_DEPTH + 1)],
])('parsing without sharing gives the same value or fault: %s', (_, text) => {
  const [shared, unshared] = ['parse', 'parseUnshared'].map((method) => {
    try {
      return new SharingParser()[method](Buffer.from(text));
    } catch (error) {
      return error.reason;
    }
  });
  expect(shared).toBeDefined();
  expect(unshared).toEqual(shared);
});

test('conversations that outgrow the memory together come to be shared all the same', () => {
  const lines = Array.from({ length: 30 }, (_, n) => Buffer.from(`{"a":[{"n":${n},"text":"${'x'.repeat(1e6)}"}]}`));
  const parser = new SharingParser();
  const rounds = Array.from({ length: 6 }, () => lines.map((line) => parser.parse(line).a[0]));
  expect(rounds[5].map(({ n }) => n)).toEqual([...lines.keys()]);
  expect(rounds[5].filter((element, index) => element !== rounds[4][index]).length).toBe(0);
});

const BODY_FIELDS = ['request', 'body'];
const asAscii = (text) => text.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

test('a body in a string of JSON parses as it would outside one, however the string is escaped', () => {
  const parser = new SharingParser();
  const spelling = fc.constantFrom(
    (text) => text,
    asAscii,
    (text) => text.replaceAll('/', '\\/'),
  );
  fc.assert(
    fc.property(json, spelling, (value, spell) => {
      const body = `{"messages":${value}}`;
      const line = `{"request":{"headers":{},"body":${spell(JSON.stringify(body))}}}`;
      expect(parser.parse(Buffer.from(line), BODY_FIELDS).request.body).toEqual(JSON.parse(body));
    }),
    { ...SEEDED, numRuns: 300 },
  );
});

test('what follows a long body parses as JSON.parse has it, or is refused as by it', () => {
  const parser = new SharingParser();
  const body = `"request":{"a":["${'x'.repeat(20_000)}"]}`;
  const field = fc.tuple(spaced(fc.oneof(key, fc.constant('"request"'))), json).map((pair) => pair.join(':'));
  const end = fc.constantFrom('}', '}', '}', ' } ', ',}', '', '}}', '},"b":1}');
  fc.assert(
    fc.property(field, fc.array(field, { maxLength: 3 }), end, (first, others, last) => {
      const line = `{${[first, body, ...others].join(',')}${last}`;
      expect(outcome(() => parser.parse(Buffer.from(line), BODY_FIELDS), LineFault)).toEqual(
        outcome(() => JSON.parse(line), SyntaxError),
      );
    }),
    SEEDED,
  );
});

test('after a long body, the depth limit holds and another body in a string is parsed', () => {
  const parse = (rest) =>
    new SharingParser().parse(Buffer.from(`{"request":{"a":"${'x'.repeat(10_000)}"},${rest}}`), BODY_FIELDS);
  expect(() => parse(`"response":${'['.repeat(MAX_DEPTH)}${']'.repeat(MAX_DEPTH)}`)).toThrow('too-deep');
  expect(parse('"body":"{}"').body).toEqual({});
});

test.each([
  ['in another field', { request: { system: '{"a":1}' } }],
  ['in a field that only starts alike', { requests: '{"a":1}' }],
  ['below another field', { request: { prompt: { body: '{"a":1}' } } }],
  ['below another field, after a body', { request: { body: {} }, response: { body: '{"a":1}' } }],
  ['that is cut off', { request: '{"a":' }],
])('a string of JSON %s stays a string', (_, record) => {
  expect(new SharingParser().parse(Buffer.from(JSON.stringify(record)), BODY_FIELDS)).toEqual(record);
});

test.each(['\\x', '\\u12', '\\uzzzz'])('a body in a string with the bad escape %s is refused', (escape) => {
  const line = Buffer.from(`{"request":"{\\"a\\":\\"${escape}\\"}"}`);
  expect(() => new SharingParser().parse(line, BODY_FIELDS)).toThrow('garbled');
});

test('an element that is too large to keep as bytes is still parsed only once', () => {
  const parser = new SharingParser();
  const line = Buffer.from(JSON.stringify({ messages: [{ content: 'x'.repeat(30e6) }] }));
  expect(parser.parse(line).messages[0] === parser.parse(line).messages[0]).toBe(true);
});
