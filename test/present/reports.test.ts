import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { run } from '../../src/cli/run';
import { reportPage } from '../../src/present/reports/report';
import { PLAIN } from '../../src/present/reports/screen';
import { inTerminal } from '../../src/present/reports/write';
import { sampleLog } from '../../src/sample/sample-log';
import { Chat, logWithChange } from '../support/chat';
import { fixture, readingAt, reportAt, runReport, saved, sessionOn } from '../support/logs';

const printed = (log, ...flags) => runReport(saved(log), ...flags).output;

test('the terminal report leads with what to fix, and brackets the hashes that changed', () => {
  const report = printed(sampleLog());
  expect(report).toMatch(
    /^\$2\.03 spent\. About \$0\.6\d with three fixes \(−6\d%\)\.\n +12 requests\n +6 breaks\n.*\n.*\n\nWhat to fix\n +1\. +−\$0\.74/,
  );
  expect(report).toMatch(/\[\w{8}\] +\[\w{8}\] +\w{8} +263 +178,577 +0 +\$0\.67 +break/);
  expect(report).toMatch(/↳ tools\[3\]\.description, char 9: +Actions: delete.*→ +Actions: send/);
});

/** Every fifth request breaks the cache, each at a higher cost than the last. */
function longLog() {
  const chat = new Chat();
  for (let turn = 1; turn <= 60; turn++) {
    chat.system[0] = `You help a ferry company. message_id: ${1000 + Math.floor(turn / 5)}`;
    chat.ask().send(turn % 5 === 0 ? 'miss' : 'hit');
  }
  return chat.log;
}
const ROW = /\d\d:\d\d:\d\d/g;

test.each([[[]], [['--markdown']]])('with %j, a long log gets its plan and its costliest breaks', (flags) => {
  const log = longLog();
  const report = printed(log, ...flags);
  expect(report.split('\n').length).toBeLessThan(40);
  expect(report).toMatch(/60\W+requests[^]*What to fix[^]*Costliest breaks[^]*…and 7 more[^]*`--all`/);
  expect(report.match(/(?<=Request \d+, line )\d+/g)).toEqual(['60', '55', '50', '45', '40']);
  expect(report).not.toMatch(ROW);
  expect(printed(log, ...flags, '--all').match(ROW)).toHaveLength(60);
});

test('the editor exports the same Markdown, under the name of the log', async () => {
  const log = longLog();
  expect((await sessionOn(log)).markdown(false)).toBe(printed(log, '--markdown').replace('\n', ': `log.jsonl`\n'));
});

test('on a terminal, the last screen has the answer, and of a long log the plan too', () => {
  const lastScreenOf = (log) =>
    inTerminal(reportPage(readingAt(saved(log))), { ...PLAIN, width: 80, height: 24 })
      .split('\n')
      .slice(-23)
      .join('\n');
  expect(lastScreenOf(sampleLog())).toMatch(/spent\. About .*$/);
  expect(lastScreenOf(longLog())).toMatch(/What to fix[^]*spent\. About .*$/);
});

test.each([50, 80, 120])('a report fits %i columns, also with Chinese text', (width) => {
  const chinese = '末班船今晚九点半从北码头出发，自行车请提前登记。'.repeat(4);
  const chat = new Chat().ask(chinese).send();
  chat.system[0] = chinese;
  const screen = { ...PLAIN, width };
  const reports = [chat.ask(chinese).send('miss').log, sampleLog(), longLog()].map((log) =>
    inTerminal(reportPage(readingAt(saved(log))), screen),
  );
  expect(reports[0]).toContain('末班船');
  expect(reports.flatMap((report) => report.split('\n')).filter((line) => stringWidth(line) > width)).toEqual([]);
  expect(reports[1].replace(/\s+/g, ' ')).toContain(reportAt(saved(sampleLog())).plan.steps[0].summary);
});

test('a log without prompts has no columns about them', () => {
  expect(runReport(fixture('claude-code-old.jsonl')).output).toMatch(/^ +# +line +time +cache_write/m);
});

test('estimates are marked, and what is unknown is not zero', () => {
  const [, estimated, failed] = printed(
    new Chat()
      .ask()
      .send('unlogged')
      .ask()
      .send('hit', { edit: (record) => (record.response = null) }).log,
  )
    .split('\n')
    .filter((line) => /cache_write|\d\d:\d\d:\d\d/.test(line));
  expect(estimated).toMatch(/~[\d,]+ +~0 +~\$0\.\d+\+ +first$/);
  expect(failed).toMatch(/\? +\? +\? +failed$/);
});

/** A log with this text in every place that a report quotes from. */
function logFullOf(text) {
  const chat = new Chat();
  chat.model = `a${text}`;
  chat.tools[0].input_schema[text] = `one ${text}`;
  chat.ask(text).send('miss');
  chat.model = `b${text}`;
  chat.tools[0].input_schema[text] = `two ${text}`;
  chat.system[0] = text;
  chat.ask(text).send('miss');
  chat.tools.push({ name: text });
  return chat.ask().send('miss').log;
}

test.each([[[]], [['--json']], [['--markdown', '--excerpts']]])(
  'with %j, nothing in a log can steer a terminal',
  (flags) => {
    const report = printed(logFullOf('\x1b[2J\x9b1m\x07\r\u202eZAP'), ...flags);
    expect(report).toContain('ZAP');
    expect(report).not.toMatch(/[^\n\P{Cc}]|\p{Bidi_Control}/u);
  },
);

test.each([[[]], [['--json']], [['--markdown']]])('nor with check %j, by its text or by its name', async (flags) => {
  const text = '\x1b[2J\x9b1m\x07\r\u202eZAP';
  const path = saved(logFullOf(text), 'a\u202eb.jsonl');
  const { output } = await run(['check', path, '--excerpts', ...flags], { ...PLAIN, width: 80 });
  expect(output).toContain('ZAP');
  expect(output).not.toMatch(/[^\n\P{Cc}]|\p{Bidi_Control}/u);
});

test('in Markdown, log text stays inside code spans', () => {
  const report = printed(logFullOf('` <img src=x> [a](http://b.example) \\`\n# @ZAP |'), '--markdown', '--excerpts');
  expect(report).toContain('<img');
  expect(report.replace(/`[^`\n]+`|\\./g, '')).not.toMatch(/<|\]\(|:\/\/|@|`/);
});

test('Markdown holds places and figures, and prompt text only when asked to', () => {
  const log =
    logWithChange('ticket: 55501 for Ada', 'ticket: 55502 for Ada') +
    logFullOf('Ada').replaceAll(/"[ab]Ada"/g, '"claude-sonnet-4-6"');
  const bare = printed(log, '--markdown');
  expect(bare.match(/^#+ .*/gm)).toEqual([
    '# Prompt cache report',
    '## What to fix',
    '## Also found',
    '## Where the money went',
    '## Divergences',
    '## Requests',
  ]);
  expect(bare).toContain('`system[1].text, char 6,012`');
  expect(bare).not.toMatch(/Ada|5550|ticket|ferry|booking/);
  expect(printed(log, '--markdown', '--excerpts')).toContain('`ticket: 55501 for Ada` → `ticket: 55502 for Ada`');
});
