import { expect, test } from 'vitest';
import { sampleLog } from '../../src/sample/sample-log';
import { withFold } from '../../src/present/view/state';
import { longTurn, View } from './view';

const { log } = longTurn();
const requests = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => `r${from + at}`);

test('a short scroll needs no fetch, and a long one fills the screen and remembers its top row', async () => {
  const view = await View.on(log, { stored: { selected: 'r1' } });
  const fetches = view.callsTo('page').length;
  await view.scrollTo(5);
  expect(view.onScreen).toEqual(requests(5, 14));
  expect(view.callsTo('page')).toHaveLength(fetches);

  await view.scrollTo(40);
  expect(view.onScreen).toEqual(requests(40, 49));
  expect(view.stored.top).toBe('r40');
  expect(view.store.rows.page.rows.length).toBeLessThan(60);
});

test('scrolling during a fetch is not undone by its answer, and costs one more fetch', async () => {
  const view = await View.on(log, { stored: { selected: 'r1' } });
  const fetches = view.callsTo('page').length;
  await Promise.all([40, 70, 80, 91].map((index) => view.scrollTo(index)));
  expect(view.onScreen).toEqual(requests(90, 99));
  expect(view.callsTo('page')).toHaveLength(fetches + 2);
});

test('a move to the selected row is not lost to a later refresh', async () => {
  const view = await View.on(log, { stored: { selected: 'r80' } });
  for (const move of ['stay', 'to-selected', 'stay']) view.store.rows.refresh(move);
  expect((await view.settled()).onScreen).toContain('r80');
});

test('the top row stays when rows above it are folded away', async () => {
  const view = await View.on(sampleLog());
  await view.scrollTo(14);
  const before = view.onScreen;
  expect(before[0]).toBe('t7');
  view.store.update(withFold(view.store.view, 'c1', false));
  expect((await view.settled()).onScreen).toEqual(before);
});

test('if the worker stops, the rows stay, and loading goes on once it is back', async () => {
  const view = await View.on(log, { stored: { selected: 'r1' } });
  view.isWorkerGone = true;
  await view.scrollTo(80);
  expect(view.store.rows.at(1).id).toBe('r1');
  view.isWorkerGone = false;
  expect((await view.announce()).onScreen).toEqual(requests(79, 88));
});
