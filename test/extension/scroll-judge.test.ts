import { expect, test } from 'vitest';
import { ScrollJudge } from '../../src/extension/scroll-judge';

/** What is made of screens of 1,000 characters that start at these offsets, with the mark at 50,500. */
function judged(...tops) {
  const judge = new ScrollJudge(50_500);
  return tops.map((top) => judge.see({ top, bottom: top + 1000 }));
}

test.each([
  ['a late layout shows text far above it', [50_000, 9000]],
  ['it does so again', [50_000, 9000, 50_000, 20_000, 50_000, 9000]],
  ['a layout nudges the top line first', [50_000, 49_950, 49_900, 49_850, 9000]],
  ['a layout moves it by less than a screen', [50_000, 49_300]],
  ['our own scrolling and a layout go the same way', [50_600, 50_000, 49_300]],
])('the mark is brought back when %s', (_, tops) => {
  expect(judged(...tops).at(-1)).toBe('displaced');
  expect(judged(...tops)).not.toContain('scrolled-away');
});

test.each([
  ['down', [50_000, 50_200, 50_400, 50_600]],
  ['up, after a layout', [9000, 50_000, 49_800, 49_600, 49_400]],
])('the user may scroll %s', (_, tops) => {
  expect(judged(...tops).slice(-2)).toEqual(['on-screen', 'scrolled-away']);
});
