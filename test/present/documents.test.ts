import { expect, test } from 'vitest';
import { DocumentSpec } from '../../src/present/editor/document-spec';
import { FINDING_KINDS } from '../support/finding-kinds';
import { fixture, readingAt, saved, sessionAt, sessionOn } from '../support/logs';

const LOG = fixture('plain.jsonl');

// The stamps are hashes, so this also fails if a release hashes the same prompt differently.
test('a diff tab stored as version 1 opens', async () => {
  const stored = {
    version: 1,
    log: LOG,
    request: { line: 3, stamp: 'a80e58175b46906e5f2ae837' },
    form: 'prompt',
    diff: { side: 'after', other: { line: 2, stamp: 'a80e5817e9ade6e2eb5a0ceb' }, divergence: 0 },
  };
  const { text, mark, note } = (await sessionAt(LOG)).document(DocumentSpec.parse(stored));
  expect(text.slice(mark.start - 4, mark.end)).toBe('12848');
  expect(note.heading).toBe('Volatile value, $0.006 lost');
});

test('any two requests can be compared, with the earlier on the left', async () => {
  const session = await sessionAt(LOG);
  const { title, left, right } = session.tabForPair('r4', 'r1');
  expect([title, left.name, right.name]).toEqual(['#1 ↔ #4 system[1] · plain.jsonl', 'Request #1', 'Request #4']);
  expect(session.document(right.spec).note.heading).toBe('First difference');
});

test('a request without a body has only its explanation', async () => {
  const session = await sessionAt(fixture('claude-code-old.jsonl'));
  expect(session.tabForRequest('r6', 'prompt')).toBeUndefined();
  const { kind, document } = session.tabForBreak('r6');
  expect(kind).toBe('document');
  expect(session.document(document.spec).text).toContain('holds no prompts to compare');
});

test('a comparison has a path to copy, though its later request has no break', async () => {
  const session = await sessionAt(LOG);
  expect(session.pathPicks('r4')).toEqual([]);
  expect(session.pathPicks('r4.0', 'r1')).toMatchObject([{ value: 'system[1].text' }]);
});

test('tabs and the report name their log', async () => {
  const session = await sessionAt(LOG);
  expect(session.tabForRequest('r1', 'json').title).toBe('Request #1 · plain.jsonl');
  expect(session.markdown(false)).toMatch(/^# Prompt cache report: `plain.jsonl`\n/);
});

test.each(FINDING_KINDS)('each item in the log of $name opens a tab of its own', async ({ log }) => {
  const [session, { items }] = [await sessionOn(log), readingAt(saved(log))];
  const texts = items.map(({ key, lines }) => {
    const { document, right } = session.caseAt(lines.at(-1), key).tab;
    const { text, mark } = session.document((document ?? right).spec);
    return text.slice(mark?.start);
  });
  expect(new Set(texts).size).toBe(items.length);
  expect(items).not.toEqual([]);
});
