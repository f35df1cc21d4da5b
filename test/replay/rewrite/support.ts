import { SEGMENTS } from '../../../src/apis/terms';
import { blocksOf } from '../../../src/prompt/block-list';
import { BodyWriter } from '../../../src/replay/rewrite';
import { readingOf } from '../../support/sessions';

/** A request as it was logged. */
export function draftOf(request, promptOf) {
  const { outline, rules } = request;
  const marks = new Map(rules.marker ? outline.breakpoints.map(({ end, ttl }) => [end, ttl ?? '5m']) : []);
  const prompt = promptOf(request);
  let end = 0;
  const segments = SEGMENTS.map((segment) => [
    segment,
    blocksOf(outline[segment]).map(({ key, size, kind, assistant }, index) => {
      const { isInTextField } = prompt.blocks(segment)[index];
      return { key, size, kind, assistant, origin: { request, segment, index }, isInTextField, mark: marks.get(++end) };
    }),
  ]);
  const own = { settingsFrom: request, cacheKeyFrom: request, hostFrom: request, storesOnlyAtMarks: false };
  return { request, ...Object.fromEntries(segments), ...own };
}

export const rewritten = (block, text, mark = undefined) => ({
  ...block,
  lines: [{ text, gap: '' }],
  isRewritten: true,
  mark,
});
export const added = (text, mark = undefined) => rewritten({ kind: 'other', assistant: false }, text, mark);

function frozen(value) {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

/** Drafts of these records, and a function that writes one. It throws if the writing changes a logged object. */
export function draftsIn(records) {
  const { requests, promptOf } = readingOf(records);
  let reads = 0;
  const writer = new BodyWriter((request) => {
    reads++;
    const prompt = promptOf(request);
    frozen(prompt.body);
    return prompt;
  });
  return {
    drafts: requests.map((request) => draftOf(request, promptOf)),
    write: (draft) => writer.bodyOf(draft),
    reads: () => reads,
  };
}
