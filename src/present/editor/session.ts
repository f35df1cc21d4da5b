import { homedir } from 'node:os';
import { basename, dirname } from 'node:path';
import { t } from '@vscode/l10n';
import { FAULTS_OF_SIZE } from '../../log/faults';
import { isMinorBreak } from '../../analysis/minor';
import type { Divergence } from '../../analysis/model';
import { type Run, runOf } from '../../assessment/run';
import { RECORDINGS_FOLDER } from '../../formats/recording/folder';
import { FileFault } from '../../log/faults';
import type { CustomPrices } from '../../providers/custom-prices';
import { PriceList } from '../../providers/rates';
import { LiveLog } from '../../reading/live-log';
import { Log } from '../../reading/log';
import { EMPTY_READING, type Reading } from '../../reading/reading';
import { type Relatives, relativesOf } from '../../reading/relatives';
import { masked } from '../../secrets/outgoing';
import { fixInstructions } from '../fix-instructions';
import { reportPage } from '../reports/report';
import { inMarkdown } from '../reports/write';
import { type SourceWords, sourceWordsOf, sourceWordsOfItem } from '../source-words';
import { Catalogue } from '../view/catalogue';
import { costCardOf } from '../view/cost-card';
import { detailsOf } from '../view/details';
import { matcherFor } from '../view/filter';
import { Pager } from '../view/pager';
import * as picks from '../view/picks';
import type { Status, ViewQueries } from '../view/protocol';
import { parseRowId, rowId } from '../view/row-id';
import { summaryOf } from '../view/summary';
import { timelineOf } from '../view/timeline';
import { locate } from '../view/tree';
import { quoted } from '../visible-text';
import { breakdownOfLog } from '../words/breakdown';
import { FILE_FAULTS, whyNoRequests } from '../words/faults';
import type { DocumentSpec, ShownDocument, TabContent } from './document-spec';
import { documentFor } from './documents';
import { divergencesBetween, Tabs } from './tabs';

export interface SessionEvents {
  statusChanged(status: Status): void;
  progressed(part: number): void;
}

export interface TimedRun {
  run: Run;
  /** The time of its first request. */
  started: number | undefined;
}

/** All that the extension can ask about a log. */
export interface SessionQueries extends ViewQueries {
  setPrices(prices: CustomPrices): void;
  tabForBreak(id: string): TabContent | undefined;
  tabForFinding(id: string): TabContent | undefined;
  tabForFix(id: string): TabContent | undefined;
  fixPicks(needsPreview: boolean): picks.PickItem[];
  fixInstructions(id: string): string | undefined;
  /** Resolves once the list has the plan's items, or the log cannot be read. */
  whenPlanned(): Promise<void>;
  /** What a click in the overview leads to: the finding with this key at this line, or without a key, any loss there. */
  caseAt(line: number, key?: string): { row: string; tab: TabContent | undefined } | undefined;
  tabForRequest(id: string, form: 'prompt' | 'json'): TabContent | undefined;
  tabForPair(id: string, otherId: string): TabContent | undefined;
  /** Undefined if the log no longer holds it. */
  document(spec: DocumentSpec): ShownDocument | undefined;
  neighbourBreak(from: string, direction: 1 | -1): string | undefined;
  divergencePicks(text: string): picks.PickItem[];
  requestPicks(text: string, besideId?: string): picks.PickItem[];
  hashPicks(id: string): picks.PickItem[];
  /** The paths of the divergences in a request's break. With `beforeId`, those of its differences from that request. */
  pathPicks(id: string, beforeId?: string): picks.PickItem[];
  /**
   * What Find in Source searches for: the words at the row's divergence, or for a request at its first divergence that
   * has any.
   */
  sourceWords(id: string, beforeId?: string): SourceWords[];
  findingSourceWords(id: string): SourceWords[];
  run(): TimedRun;
  /** The log of a sub-agent, by its index, or of a session that this one came from. */
  relatedPath(which: number | keyof Relatives): string | undefined;
  /** The report, with the log's name after its title. */
  markdown(excerpts: boolean, monthly?: number): string;
}

/** Gives undefined if the file has changed since it was last polled, so that the text can no longer be read from it. */
function unlessStale<T>(answer: () => T): T | undefined {
  try {
    return answer();
  } catch (error) {
    if (error instanceof FileFault || (error as NodeJS.ErrnoException).syscall) return undefined;
    throw error;
  }
}

function whyNothingShows(path: string, reading: Reading): string | undefined {
  const isNewRecording = reading.wrongKind === 'empty' && basename(dirname(path)) === RECORDINGS_FOLDER;
  return isNewRecording
    ? t('Nothing has been recorded yet. Run your agent in the recording terminal, and its requests will show here.')
    : whyNoRequests(reading);
}

/** The same queries, with every answer masked. */
function maskedQueries(queries: SessionQueries, path: string): SessionQueries {
  const ownPaths = new Set([path]);
  const each = Object.entries(queries).map(([name, query]: [string, (...args: unknown[]) => unknown]) => [
    name,
    (...args: unknown[]) => masked(query(...args), ownPaths),
  ]);
  return {
    ...(Object.fromEntries(each) as SessionQueries),
    relatedPath: (which) => queries.relatedPath(which),
    fixInstructions: (id) =>
      queries
        .fixInstructions(id)
        ?.split(path)
        .map((part) => masked(part))
        .join(path),
    document(spec) {
      const shown = queries.document(spec);
      // A prompt is masked as it is written, since the names of its fields say what is secret and what is not.
      const isPrompt = spec.form !== 'explanation';
      return shown && isPrompt ? { ...masked({ ...shown, text: '' }), text: shown.text } : masked(shown);
    },
  };
}

/** An open log: it is followed by calling `poll`, and `queries` answer from its latest reading. */
export function openSession(
  path: string,
  prices: CustomPrices,
  events: SessionEvents,
): { poll: () => Promise<void>; queries: SessionQueries } {
  let log = new Log(path);
  let catalogue = new Catalogue(EMPTY_READING);
  let pager = new Pager(catalogue);
  /** The lines of the breaks that the file had when it was first read to its end. */
  let firstRead: { log: Log; breaks: Set<number> } | undefined;
  let restarts = 0;
  let markPlanned = (): void => undefined;
  const planned = new Promise<void>((resolve) => (markPlanned = resolve));
  let relatives: (Relatives & { log: Log }) | undefined;

  const show = (reading: Reading): void => {
    catalogue = new Catalogue(reading);
    pager = new Pager(catalogue);
  };
  const newBreak = (): picks.PickItem | undefined => {
    if (firstRead?.log !== log) return undefined;
    const latest = catalogue.reading.broken.findLast(
      (request) => !firstRead?.breaks.has(request.line) && !isMinorBreak(request.break),
    );
    return latest && picks.breakPick(latest);
  };
  const announce = (isWhole: boolean): void => {
    const message = whyNothingShows(path, catalogue.reading);
    if (!message) {
      const summary = summaryOf(catalogue, relatives?.log === log ? relatives : {});
      events.statusChanged(masked({ kind: 'shown', summary, isWhole, restarts, newBreak: newBreak() }));
    } else if (isWhole) events.statusChanged({ kind: 'fault', message });
  };
  const live = new LiveLog(path, new PriceList(prices), {
    read(current, reading, isWhole) {
      if (log !== current) restarts++;
      log = current;
      show(reading);
      if (isWhole && firstRead?.log !== log)
        firstRead = { log, breaks: new Set(reading.broken.map(({ line }) => line)) };
      announce(isWhole);
      if (reading.plan) markPlanned();
    },
    progressed: (part) => events.progressed(part),
    failed(reason) {
      show(EMPTY_READING);
      markPlanned();
      const canReload = FAULTS_OF_SIZE.includes(reason) || undefined;
      events.statusChanged({ kind: 'fault', message: FILE_FAULTS[reason](), canReload });
    },
  });

  // Other logs are looked at once, and only after this one has been shown.
  const poll = async (): Promise<void> => {
    await live.poll();
    if (relatives?.log === log || catalogue.reading.requests.length === 0) return;
    const where = { home: homedir(), env: process.env, workspaces: [] };
    relatives = { log, ...(await relativesOf(path, catalogue.reading, where, live.prices)) };
    if (relatives.parent ?? relatives.original) announce(true);
  };

  const open = (decide: (tabs: Tabs) => TabContent | undefined): TabContent | undefined =>
    unlessStale(() => decide(new Tabs(log, catalogue)));
  const divergencesOf = (id: string, beforeId = ''): Divergence[] => {
    const [request, before] = [catalogue.requestOf(id), catalogue.requestOf(beforeId)];
    const divergences =
      request && before ? unlessStale(() => divergencesBetween(log, before, request)) : request?.break?.divergences;
    return divergences ?? [];
  };
  const queries: SessionQueries = {
    page: (query) => pager.page(query),
    matchesAny: (filter) => catalogue.reading.requests.some(matcherFor(filter, catalogue)),
    locate: (filter, id) => locate(catalogue, filter, id),
    timeline: (filter, maxBars) => timelineOf(catalogue, filter, maxBars),
    costCard: (id, filter) => costCardOf(catalogue, id, filter),
    details(id) {
      const request = catalogue.requestOf(id);
      return request && unlessStale(() => detailsOf(request, catalogue.reading, (one) => log.promptOf(one)));
    },
    breakdown: () => breakdownOfLog(catalogue.reading),
    setPrices(custom) {
      live.prices = new PriceList(custom);
    },
    tabForBreak: (id) => open((tabs) => tabs.ofBreak(id)),
    tabForFinding(id) {
      const line = catalogue.line(id);
      return line && open((tabs) => tabs.ofItem(line.item));
    },
    tabForFix(id) {
      const line = catalogue.line(id);
      return line && open((tabs) => tabs.ofFix(line));
    },
    fixPicks: (needsPreview) => picks.fixPicks(catalogue, needsPreview),
    fixInstructions(id) {
      const line = catalogue.line(id);
      return line && unlessStale(() => fixInstructions(line, catalogue.reading, path));
    },
    whenPlanned: () => planned,
    caseAt(line, key) {
      const item = catalogue.lineAt(line, key)?.item;
      const isBreak = catalogue.requestAt(line)?.break && (key === undefined || item?.story.break);
      if (isBreak) return { row: rowId(line), tab: open((tabs) => tabs.ofBreak(rowId(line))) };
      return item && { row: rowId(item.example.line), tab: open((tabs) => tabs.ofItem(item)) };
    },
    tabForRequest: (id, form) => open((tabs) => tabs.ofRequest(id, form)),
    tabForPair: (id, otherId) => open((tabs) => tabs.ofPair(id, otherId)),
    document: (spec) => unlessStale(() => documentFor(spec, log, catalogue)),
    neighbourBreak: (from, direction) => picks.neighbourBreak(catalogue, from, direction),
    divergencePicks: (text) => picks.divergencePicks(catalogue, text),
    requestPicks: (text, besideId = '') => picks.requestPicks(catalogue, text, catalogue.requestOf(besideId)),
    hashPicks(id) {
      const request = catalogue.requestOf(id);
      return request ? picks.hashPicks(request) : [];
    },
    pathPicks: (id, beforeId) => picks.pathPicks(divergencesOf(id, beforeId), parseRowId(id)?.part),
    sourceWords(id, beforeId) {
      const part = parseRowId(id)?.part;
      const meant = divergencesOf(id, beforeId).filter((_, index) => typeof part !== 'number' || index === part);
      return meant.map((one) => sourceWordsOf(one, catalogue.reading)).find((words) => words.length > 0) ?? [];
    },
    findingSourceWords(id) {
      const line = catalogue.line(id);
      return line ? sourceWordsOfItem(line.item, catalogue.reading) : [];
    },
    run: () => ({ run: runOf(catalogue.reading), started: catalogue.reading.requests[0]?.exchange.time }),
    relatedPath(which) {
      if (typeof which === 'number') return catalogue.reading.subAgentPaths[which];
      return which === 'parent' ? relatives?.parent : relatives?.original?.path;
    },
    markdown: (excerpts, monthly) =>
      inMarkdown(reportPage(catalogue.reading, { monthly }), excerpts).replace(
        '\n',
        () => `: ${quoted(basename(path))}\n`,
      ),
  };
  return { poll, queries: maskedQueries(queries, path) };
}
