import { FileFault } from '../log/faults';
import { EMPTY_READING, type Reading } from '../present/reading';
import { markdownReport } from '../present/reports/markdown';
import { Catalogue } from '../present/view/catalogue';
import { costCardOf } from '../present/view/cost-card';
import { detailsOf } from '../present/view/details';
import { Pager } from '../present/view/pager';
import * as picks from '../present/view/picks';
import type { Status, ViewQueries } from '../present/view/protocol';
import { parseRowId } from '../present/view/row-id';
import { summaryOf } from '../present/view/summary';
import { timelineOf } from '../present/view/timeline';
import { uncover } from '../present/view/tree';
import { FILE_FAULTS, whyNoRequests } from '../present/words/faults';
import type { CustomPrices } from '../pricing/custom-prices';
import { PriceList } from '../pricing/rates';
import type { DocumentSpec, Opening, ShownDocument } from './document-spec';
import { documentFor } from './documents';
import { LiveLog } from './live-log';
import { Log } from './log';
import { Openings } from './openings';

export interface SessionEvents {
  statusChanged(status: Status): void;
  progressed(part: number): void;
  /** A break that came after the log was first read to its end. */
  broke(pick: picks.Pick): void;
}

/** All that the extension can ask about a log. */
export interface SessionQueries extends ViewQueries {
  setPrices(prices: CustomPrices): void;
  breakOpening(id: string): Opening | undefined;
  findingOpening(id: string): Opening | undefined;
  requestOpening(id: string, form: 'prompt' | 'json', block?: number): Opening | undefined;
  pairOpening(id: string, otherId: string): Opening | undefined;
  /** Undefined if the log no longer holds it. */
  document(spec: DocumentSpec): ShownDocument | undefined;
  neighbourBreak(from: string, direction: 1 | -1): string | undefined;
  divergencePicks(text: string): picks.Pick[];
  requestPicks(text: string, besideId?: string): picks.Pick[];
  copyPicks(id: string, what: 'hash' | 'path'): picks.Pick[];
  relatedLog(index: number): string | undefined;
  markdown(excerpts: boolean): string;
}

/** Text is read from disk when it is asked for, and the log may have been replaced since it was last polled. */
function unlessStale<T>(answer: () => T): T | undefined {
  try {
    return answer();
  } catch (error) {
    if (error instanceof FileFault || (error as NodeJS.ErrnoException).syscall) return undefined;
    throw error;
  }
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
  let known: { log: Log; breaks: Set<number> } | undefined;

  const show = (reading: Reading): void => {
    catalogue = new Catalogue(reading);
    pager = new Pager(catalogue);
  };
  const announceNewBreak = (): void => {
    const { broken } = catalogue.reading;
    const latest = known?.log === log ? broken.findLast(({ line }) => !known?.breaks.has(line)) : undefined;
    known = { log, breaks: new Set(broken.map(({ line }) => line)) };
    if (latest) events.broke(picks.breakPick(latest));
  };
  const live = new LiveLog(path, new PriceList(prices), {
    read(current, reading, isWhole) {
      log = current;
      show(reading);
      const message = whyNoRequests(reading);
      if (!message) events.statusChanged({ kind: 'shown', summary: summaryOf(catalogue), isWhole });
      else if (isWhole) events.statusChanged({ kind: 'fault', message });
      if (isWhole) announceNewBreak();
    },
    progressed: (part) => events.progressed(part),
    failed(reason) {
      show(EMPTY_READING);
      events.statusChanged({ kind: 'fault', message: FILE_FAULTS[reason]() });
    },
  });

  const open = (decide: (openings: Openings) => Opening | undefined): Opening | undefined =>
    unlessStale(() => decide(new Openings(log, catalogue)));
  const queries: SessionQueries = {
    page: (query) => pager.page(query),
    uncover: (shape, id) => uncover(catalogue, shape, id),
    timeline: (filter, maxBars) => timelineOf(catalogue, filter, maxBars),
    costCard: (id) => costCardOf(catalogue, id),
    details(id) {
      const request = catalogue.requestOf(id);
      return request && unlessStale(() => detailsOf(request, catalogue.reading, (one) => log.promptOf(one)));
    },
    setPrices(custom) {
      live.prices = new PriceList(custom);
    },
    breakOpening: (id) => open((openings) => openings.ofBreak(id)),
    findingOpening: (id) => open((openings) => openings.ofFinding(id)),
    requestOpening: (id, form, block) => open((openings) => openings.ofRequest(id, form, block)),
    pairOpening: (id, otherId) => open((openings) => openings.ofPair(id, otherId)),
    document: (spec) => unlessStale(() => documentFor(spec, log, catalogue)),
    neighbourBreak: (from, direction) => picks.neighbourBreak(catalogue, from, direction),
    divergencePicks: (text) => picks.divergencePicks(catalogue, text),
    requestPicks: (text, besideId = '') => picks.requestPicks(catalogue, text, catalogue.requestOf(besideId)),
    copyPicks(id, what) {
      const request = catalogue.requestOf(id);
      if (!request) return [];
      return what === 'hash' ? picks.hashPicks(request) : picks.pathPicks(request, parseRowId(id)?.part);
    },
    relatedLog: (index) => catalogue.reading.related[index],
    markdown: (excerpts) => markdownReport(catalogue.reading, excerpts),
  };
  return { poll: () => live.poll(), queries };
}
