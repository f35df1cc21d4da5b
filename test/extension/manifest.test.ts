import { expect, test } from 'vitest';
import { contributes } from '../../package.json';

// Users bind keys to these, and name them in their settings. Add to the lists; never take from them.
const COMMANDS = [
  'goToDivergence',
  'nextBreak',
  'previousBreak',
  'openLog',
  'openSample',
  'showRequest',
  'showRequestJson',
  'compareWith',
  'copyHash',
  'copyPath',
  'exportReport',
  'reopenAsText',
  'open',
  'record',
  'stopRecording',
  'findInSource',
  'compareLogs',
];

test('released commands, view types and settings are still there', () => {
  const named = (...names) => expect.arrayContaining(names.map((name) => `prefixbreak.${name}`));
  expect(contributes.commands.map(({ command }) => command)).toEqual(named(...COMMANDS));
  expect(contributes.customEditors.map(({ viewType }) => viewType)).toEqual(named('log', 'anyLog'));
  expect(Object.keys(contributes.configuration.properties)).toEqual(named('prices'));
});
