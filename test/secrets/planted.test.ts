import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compareRuns } from '../../src/assessment/comparison';
import { runOf } from '../../src/assessment/run';
import { digestLog } from '../../src/assessment/digest';
import { merge } from '../../src/assessment/merge';
import { run } from '../../src/cli/run';
import { overviewPage } from '../../src/present/overview/page';
import { checkPage, jsonCheck } from '../../src/present/reports/check';
import { checkedLog } from '../../src/present/reports/checked-log';
import { comparisonPage, jsonComparison } from '../../src/present/reports/comparison';
import { jsonReport } from '../../src/present/reports/json';
import { printedOverview } from '../../src/present/reports/overview';
import { overviewJson } from '../../src/present/reports/overview-json';
import { reportPage } from '../../src/present/reports/report';
import { PLAIN } from '../../src/present/reports/screen';
import { inMarkdown, inTerminal } from '../../src/present/reports/write';
import { restoreViewState } from '../../src/present/view/state';
import { Chat, linesOf } from '../support/chat';
import { ClaudeRows } from '../support/claude-rows';
import { fixture, PRICES, readingAt, saved, sessionAt, temporaryFolder } from '../support/logs';
import { nameOnTopLog } from '../support/support-bot';

const RANDOM = 'Zq8Xv3Kw7Jm2Rt9Yp4Ln6Bd1Hf5Gc0Ws';
const KEY = `ghp_${RANDOM}`;
/** Any piece counts, since an output may cut or wrap a text. */
const PIECE = new RegExp(Array.from({ length: RANDOM.length - 5 }, (_, at) => RANDOM.slice(at, at + 6)).join('|'), 'i');

async function editorAnswers(path) {
  const session = await sessionAt(path);
  const shape = restoreViewState({});
  const { rows } = session.page({ shape, first: 0, count: 99, anchor: '', selected: '' });
  const fixes = session.fixPicks(false);
  const requests = session.requestPicks('');
  const tabs = [
    ...requests.flatMap(({ value: id }) => [session.tabForBreak(id), session.tabForRequest(id, 'json')]),
    ...requests.slice(-1).map(({ value: id }) => session.tabForRequest(id, 'prompt')),
    ...fixes.flatMap(({ value: id }) => [session.tabForFinding(id), session.tabForFix(id)]),
  ];
  return {
    status: session.told.statuses,
    rows: [rows, session.timeline(shape, 50)],
    picks: [fixes, requests, session.divergencePicks('')],
    requests: requests.map(({ value: id }) => [
      [session.details(id), session.costCard(id)],
      [session.hashPicks(id), session.pathPicks(id), session.sourceWords(id)],
    ]),
    fixes: fixes.map(({ value: id }) => [session.fixInstructions(id), session.findingSourceWords(id)]),
    tabs,
    documents: tabs
      .flatMap((tab) => [tab?.left, tab?.right, tab?.document])
      .map((side) => side && session.document(side.spec)),
    run: session.run(),
  };
}

async function previewsOf(path) {
  const out = join(temporaryFolder(), 'out.jsonl');
  const written = await run(['preview', path, '--out', out]);
  return {
    preview: [await run(['preview', path]), await run(['preview', path, '--step', '1']), written],
    rewritten: written.status === 0 ? readFileSync(out, 'utf8') : '',
  };
}

/** Every output by its name. The digest is what the overview keeps on disk. */
async function outputsOf(path, excerpts = true) {
  const reading = readingAt(path);
  const narrow = { ...PLAIN, width: 60 };
  const checked = [checkedLog(path, reading, { allowed: [], minRead: undefined, excerpts })];
  const comparison = compareRuns(runOf(reading), runOf(reading));
  const digest = await digestLog(path, PRICES);
  const logs = digest.kind === 'read' ? [{ path, parent: undefined, digest }] : [];
  const overview = { ...merge(logs, undefined), skipped: [], progress: { logsRead: 1, logs: 1, part: 1 } };
  const shared = {
    report: inMarkdown(reportPage(reading), excerpts),
    check: [inTerminal(checkPage(checked), narrow), jsonCheck(checked), inMarkdown(checkPage(checked), excerpts)],
    comparison: inMarkdown(comparisonPage(comparison), excerpts),
    overview: inMarkdown(printedOverview(overview), excerpts),
  };
  if (!excerpts) return shared;
  return {
    ...shared,
    terminal: [inTerminal(reportPage(reading, { all: true }), narrow), inTerminal(comparisonPage(comparison), narrow)],
    json: [[...jsonReport(reading)].join(''), jsonComparison(comparison)],
    digest,
    overviews: [inTerminal(printedOverview(overview), narrow), overviewJson(overview), overviewPage(overview, 99)],
    ...(await editorAnswers(path)),
    ...(await previewsOf(path)),
  };
}

const namesOfThoseWith = (pattern, outputs) =>
  Object.keys(outputs).filter((name) => pattern.test(JSON.stringify(outputs[name])));

/** Where strings are in the records, with all elements of a list as one place. */
function placesIn(value, place = '') {
  if (typeof value === 'string') return [place];
  return Object.entries(value ?? {}).flatMap(([name, child]) =>
    placesIn(child, Array.isArray(value) ? place : `${place}/${name}`),
  );
}

function planted(value, target, plant, place = '') {
  if (typeof value === 'string') return place === target ? plant(value) : value;
  if (Array.isArray(value)) return value.map((child) => planted(child, target, plant, place));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, child]) => [name, planted(child, target, plant, `${place}/${name}`)]),
  );
}

const recordsOf = (name) =>
  readFileSync(fixture(name), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

const withRoute = (host) => ({
  edit(record) {
    record.url = `https://${host}/v1/messages`;
    record.response.model = 'claude-sonnet-4-6';
    record.response.diagnostics = { cache_miss_reason: { type: 'tools_changed' } };
  },
});
const routedChat = () =>
  new Chat()
    .change((chat) => (chat.settings = { tool_choice: { type: 'tool', name: 'book' } }))
    .ask()
    .send('miss', withRoute('llm.acme.internal'))
    .callTool()
    .send('miss', withRoute('llm2.acme.internal'));

test.each([
  ['whole requests', () => routedChat().records],
  ...['agents/claude-code.jsonl', 'agents/pi.jsonl'].map((name) => [name, () => recordsOf(name)]),
])('a key in any string of %s is in no output', async (_, make) => {
  const records = make();
  const leaks = [];
  const places = new Set(placesIn(records));
  expect(places.size).toBeGreaterThan(15);
  for (const place of places) {
    // In the later half only, so that the key is also what changed.
    const lines = records.map((record, index) =>
      index < records.length / 2 ? record : planted(record, place, (text) => `${text.slice(0, 20)} ${KEY}`),
    );
    const names = namesOfThoseWith(PIECE, await outputsOf(saved(linesOf(lines))));
    if (names.length > 0) leaks.push(`${place}: ${names.join(', ')}`);
  }
  expect(leaks).toEqual([]);
});

const withInput = (input) => (chat) => (chat.messages[1].content[0].input = input);

test.each([
  ['above a value that changed', { [KEY]: 1 }, { [KEY]: 2 }],
  ['that was added', { to: {} }, { to: { quay: { 'number of the berth, as on the signs': 1, [KEY]: 2 } } }],
])('a key as the name of a field %s is in no output', async (_, before, after) => {
  const chat = new Chat().ask().callTool().change(withInput(before)).send('miss');
  const { log } = chat.change(withInput(after)).ask().send('miss');
  expect(namesOfThoseWith(PIECE, await outputsOf(saved(log)))).toEqual([]);
});

test('a key in the text that a fix moves is in no output', async () => {
  const outputs = await outputsOf(saved(nameOnTopLog({ nameOf: (number) => `${number} ${KEY}` })));
  expect(outputs.preview[0].output).toMatch(/^\+.*You are talking to \d •/m);
  expect(outputs.rewritten).toContain('talking to 1 •');
  expect(namesOfThoseWith(PIECE, outputs)).toEqual([]);
});

test('a title neither shows nor stores a key of hex digits', async () => {
  const hex = '9f2c41d07be35a68c1d49f2c41d07be3';
  const outputs = await outputsOf(saved(new ClaudeRows().user(`Call Datadog with ${hex}`).reply(0, 9000).text));
  expect(outputs.digest.title).toMatch(/^Call Datadog with •+$/);
  expect(namesOfThoseWith(new RegExp(hex), outputs)).toEqual([]);
});

test('a gateway is named only with excerpts', async () => {
  const path = saved(routedChat().log);
  expect(namesOfThoseWith(/acme/, await outputsOf(path))).toContain('report');
  expect(namesOfThoseWith(/acme/, await outputsOf(path, false))).toEqual([]);
});

test('requests whose ids look like keys still count apart, and such a model can still be chosen', async () => {
  const rows = new ClaudeRows();
  for (const id of [RANDOM, [...RANDOM].reverse().join('')])
    rows.user().reply(0, 9000, { message: { id, model: KEY } });
  const path = saved(rows.text);
  const { digest } = await outputsOf(path);
  expect(digest.requests[1].identity).not.toBe(digest.requests[0].identity);
  const session = await sessionAt(path);
  expect(session.matchesAny({ ...restoreViewState({}), model: session.summary().choices.model[0].value })).toBe(true);
});

test('the path of a log stays whole, however random it looks', async () => {
  const path = saved(routedChat().log, join(RANDOM, 'log.jsonl'));
  const { overviews, tabs } = await outputsOf(path);
  expect(JSON.parse(overviews[1]).logs[0].path).toBe(path);
  expect(tabs.find((tab) => tab?.document).document.spec.log).toBe(path);
  expect(JSON.parse((await run(['check', path, '--json'])).output).logs[0].path).toBe(path);
  expect((await run(['check', path])).output).toContain(path);
});
