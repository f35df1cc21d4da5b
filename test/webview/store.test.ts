import { expect, test } from 'vitest';
import { NO_FILTER } from '../../src/present/view/state';
import { sampleLog } from '../../src/sample/sample-log';
import { longTurn, View } from './view';

const { log } = longTurn();
const sample = sampleLog();

test('a log opens on its costliest break, which does not count as the user’s choice', async () => {
  const view = await View.on(log);
  expect(view.selected).toBe('r60');
  expect(view.onScreen).toEqual(expect.arrayContaining(['r60', 'r60.why']));
  expect(view.callsTo('selected').at(-1)).toEqual(['r60', false]);
});

test('a stored view comes back with its selection and its scroll position', async () => {
  const first = await View.on(log);
  await first.press('ArrowUp');
  await first.scrollTo(30);
  const second = await View.on(log, { stored: first.stored });
  expect([second.selected, second.onScreen[0]]).toEqual(['r59', 'r30']);
});

test('the extension hears of the requests a month, as they are typed and when the view comes back', async () => {
  const first = await View.on(log);
  first.store.projectTo('250k');
  const second = await View.on(log, { stored: first.stored });
  expect([first, second].map((view) => view.callsTo('monthlyChanged').at(-1))).toEqual([['250k'], ['250k']]);
});

const preview = (view, costliestBreak) =>
  view.announce({ isWhole: false, summary: { ...view.session.summary(), costliestBreak } });

test('the selection follows the costliest break only until the log has been read', async () => {
  const view = await View.on(log, { status: { kind: 'opening' } });
  expect((await preview(view, 'r5')).selected).toBe('r5');
  expect((await view.announce()).selected).toBe('r60');
  expect((await preview(view, 'r90')).selected).toBe('r60');
});

test.each([
  ['chosen a row', (view) => view.store.select('r5')],
  ['turned the wheel', (view) => view.actions.wheeled()],
])('the selection stays once the user has %s', async (_, act) => {
  const view = await View.on(log, { status: { kind: 'opening' } });
  act(await preview(view, 'r5'));
  expect((await view.announce()).selected).toBe('r5');
});

test('a filter starts at the top, and clearing it goes back to the selected row', async () => {
  const view = await View.on(log);
  await view.store.goTo('r90');
  view.store.filter({ breaksOnly: true });
  expect((await view.settled()).onScreen).toEqual(['t1', 'r60', 'r60.why']);
  view.store.filter(NO_FILTER);
  expect((await view.settled()).onScreen).toContain('r90');
});

test('going to a row unfolds its groups and no others', async () => {
  const view = await View.on(sample, { stored: { selected: 'c1', folded: true, foldExceptions: [] } });
  expect(view.onScreen).toEqual(['c1', 'c7']);
  view.events.reveal('r9');
  expect((await view.settled()).onScreen.join(' ')).toBe('c1 c7 t7 t9 r9 r9.0 t10 t12');
});

test('a row that the filter leaves out is shown when the user goes to it, until the filter changes', async () => {
  const view = await View.on(log, { stored: { breaksOnly: true } });
  await view.store.goTo('r3');
  expect((await view.settled()).onScreen).toEqual(['t1', 'r3', 'r60', 'r60.why']);
  expect(view.store.rows.page.matches).toBe(1);
  view.store.filter({ text: 'sonnet' });
  expect((await view.settled()).onScreen).toEqual(['t1', 'r60', 'r60.why']);
});

test('of two jumps in quick succession, only the later unfolds anything', async () => {
  const view = await View.on(sample, { stored: { selected: 'c1', folded: true, foldExceptions: [] } });
  await Promise.all([view.store.goTo('r2'), view.store.goTo('r9')]);
  expect(view.stored).toMatchObject({ selected: 'r9', foldExceptions: ['c7', 't9'] });
});
