import { expect, test } from 'vitest';
import { ROW_HEIGHT, Viewport } from '../../src/webview/viewport';
import { ScrollBox } from './view';

function scrolledTo(rows) {
  const box = new ScrollBox(100);
  box.scrollTop = rows * ROW_HEIGHT;
  return { box, viewport: new Viewport(box) };
}

test('the range starts at a row that is partly hidden, leaves out the header, and is never empty', () => {
  const { box, viewport } = scrolledTo(20.5);
  expect(viewport.range()).toEqual({ first: 20, count: 10 });
  box.clientHeight = 0;
  expect(viewport.range().count).toBe(1);
});

test.each([
  [19, 19],
  [20, 20],
  [29, 20],
  [30, 21],
  [99, 90],
])('with rows 20 to 29 on screen, showing row %i scrolls to row %i', (index, first) => {
  const { box, viewport } = scrolledTo(20);
  viewport.show(index);
  expect(box.scrollTop).toBe(first * ROW_HEIGHT);
});

test('a row counts as on screen if any of it is, at the present height or at a given one', () => {
  const { viewport } = scrolledTo(20.5);
  expect([19, 20, 30, 31].map((index) => viewport.shows(index))).toEqual([false, true, true, false]);
  expect(viewport.shows(30, 5 * ROW_HEIGHT)).toBe(false);
});
