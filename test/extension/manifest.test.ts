import { expect, test } from 'vitest';
import { contributes } from '../../package.json';
import english from '../../package.nls.json';
import chinese from '../../package.nls.zh-cn.json';

// Users bind keys to these, and name them in their settings. Add to the lists; never take from them.
const COMMANDS = [
  'goToDivergence',
  'nextBreak',
  'previousBreak',
  'openLog',
  'openSample',
  'showOverview',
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
  'exportRedacted',
  'watchSessions',
  'stopWatchingSessions',
];

test('released commands, view types and settings are still there', () => {
  const named = (...names) => expect.arrayContaining(names.map((name) => `prefixbreak.${name}`));
  expect(contributes.commands.map(({ command }) => command)).toEqual(named(...COMMANDS));
  expect(contributes.customEditors.map(({ viewType }) => viewType)).toEqual(named('log', 'anyLog'));
  expect(Object.keys(contributes.configuration.properties)).toEqual(named('prices', 'watchSessions'));
});

test.each(['a.jsonl', 'a.json', 'a.har', 'a.jsonl.zst', 'a.har.gz', 'a.db', 'a.sqlite', 'a.yaml', 'a.YML'])(
  'Open with Prefixbreak is offered for %s',
  (name) => {
    const { when } = contributes.menus['explorer/context'].find(({ command }) => command === 'prefixbreak.open');
    const [, source, flags] = /=~ \/(.*)\/(\w*) /.exec(when);
    expect(name).toMatch(new RegExp(source, flags));
  },
);

test('the walkthrough has the same buttons in both languages, and each is a command', () => {
  const linksIn = (strings) => JSON.stringify(strings).match(/(?<=\(command:)[\w.]+/g);
  expect(linksIn(chinese)).toEqual(linksIn(english));
  expect(contributes.commands.map(({ command }) => command)).toEqual(expect.arrayContaining(linksIn(english)));
});
