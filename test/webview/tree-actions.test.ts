import { appendFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sampleLog } from '../../src/sample/sample-log';
import { linesOf } from '../support/chat';
import { longTurn, View } from './view';

const chat = longTurn();
const { log } = chat;
const sample = sampleLog();

test.each([
  ['r60', 'ArrowDown', 'r60.why'],
  ['r60', 'ArrowUp', 'r59'],
  ['r20', 'PageDown', 'r30'],
  ['r20', 'PageUp', 'r10'],
  ['r3', 'PageUp', 't1'],
  ['r97', 'PageDown', 'r100'],
  ['t1', 'ArrowUp', 't1'],
  ['r100', 'ArrowDown', 'r100'],
  ['r60', 'Home', 't1'],
  ['r1', 'End', 'r100'],
  ['r60', 'ArrowRight', 'r60.why'],
  ['r60.why', 'ArrowLeft', 'r60'],
  ['r80', 'ArrowLeft', 't1'],
])('from %s, %s goes to %s and shows it, though the tree was scrolled to its top', async (selected, key, expected) => {
  const view = await View.on(log, { stored: { selected } });
  expect(await view.press(key)).toBe(true);
  expect(view.selected).toBe(expected);
  expect(view.onScreen).toContain(expected);
  expect(view.callsTo('selected').at(-1)).toEqual([expected, true]);
  expect(view.store.cardRow).toBe(expected);
});

test.each(['r2', 'r80', 'r100'])('ArrowRight stays on %s, which has no rows under it', async (selected) => {
  const view = await View.on(log, { stored: { selected } });
  await view.press('ArrowRight');
  expect(view.selected).toBe(selected);
});

test('End reaches the last row of a log that has grown since the rows were fetched', async () => {
  const view = await View.on(linesOf(chat.records.slice(0, 5)));
  appendFileSync(view.path, linesOf(chat.records.slice(5, 50)));
  await view.session.poll();
  expect(view.store.rows.page.total).toBe(6);
  await view.press('End');
  expect([view.selected, view.onScreen.at(-1)]).toEqual(['r50', 'r50']);
});

test('on a group, ArrowLeft folds and then goes up, and ArrowRight unfolds and then goes down', async () => {
  const view = await View.on(sample, { stored: { selected: 't1' } });
  const steps = [];
  for (const key of ['ArrowLeft', 'ArrowRight', 'ArrowRight', 'ArrowLeft', 'ArrowLeft', 'ArrowLeft', 'Enter']) {
    await view.press(key);
    steps.push(`${view.selected}: ${view.onScreen.slice(0, 3).join(' ')}`);
  }
  expect(steps).toEqual([
    't1: c1 t1 t2',
    't1: c1 t1 r1',
    'r1: c1 t1 r1',
    't1: c1 t1 r1',
    't1: c1 t1 t2',
    'c1: c1 t1 t2',
    'c1: c1 c7 t7',
  ]);
});

test('Enter, Space and a click open a break, and do nothing on a hit', async () => {
  const view = await View.on(log);
  await view.press('Enter', 'ArrowDown', ' ', 'ArrowDown', 'Enter');
  for (const index of [59, 60]) view.actions.clicked(view.store.rows.at(index));
  expect(view.callsTo('openBreak')).toEqual([['r60'], ['r60.why'], ['r60']]);
  expect(view.store.card).toBeUndefined();
});

test.each([{ key: 'a' }, { key: 'F10' }, { key: 'Home', ctrlKey: true }, { key: 'ArrowLeft', altKey: true }])(
  '%j is left to VS Code',
  async (key) => {
    const view = await View.on(log);
    expect(await view.press(key)).toBe(false);
    expect(view.selected).toBe('r60');
  },
);

/** Gives every row an element, and returns the events that they are sent. */
function stubRowElements() {
  const events = [];
  const getElementById = (id) => ({
    getBoundingClientRect: () => ({ top: 22, bottom: 44 }),
    dispatchEvent: ({ type }) => events.push([type, id]),
  });
  vi.stubGlobal('document', { getElementById });
  vi.stubGlobal('MouseEvent', Event);
  onTestFinished(() => void vi.unstubAllGlobals());
  return events;
}

test('Shift+F10 opens the menu of the selected row', async () => {
  const view = await View.on(log);
  const events = stubRowElements();
  await view.press({ key: 'F10', shiftKey: true });
  expect(events).toEqual([['contextmenu', 'row-r60']]);
});

test('the cost card waits for the pointer to rest, then follows it at once, and never comes after it has left', async () => {
  const { actions, store } = await View.on(log);
  stubRowElements();
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());

  actions.hovered({ id: 'r58' }, 0);
  expect(store.cardRow).toBeUndefined();
  vi.runAllTimers();
  expect(store.cardRow).toBe('r58');
  actions.hovered({ id: 'r59' }, 0);
  expect(store.cardRow).toBe('r59');

  actions.hideCard();
  actions.hovered({ id: 'r58' }, 0);
  actions.hideCard();
  vi.runAllTimers();
  expect(store.cardRow).toBeUndefined();
});
