import { t } from '@vscode/l10n';
import type { LoggedItem } from '../../account/item';
import type { Broken } from '../../analysis/model';
import { perRequestOf } from '../../assessment/per-request';
import { projected, type Projection } from '../../assessment/projection';
import type { Problem } from '../../log/faults';
import type { Reading } from '../../reading/reading';
import { count } from '../figures';
import type { Listed } from '../overview/page';
import { linesOfReading, type ListLine } from '../words/list';
import { monthlyRemarks, monthlySentence, noMonthlySentence } from '../words/monthly';

/** A log with more requests, bad lines and sub-agents than this gets the short report. */
const MAX_ROWS_OF_SMALL_LOG = 50;
const MAX_LISTED = 5;

/** What a report lists, in the terminal and in Markdown. */
export interface Selection {
  /** It has the costliest breaks in place of the requests, and only the start of the other lists. */
  isShort: boolean;
  /** It always has the whole plan. */
  list: Listed<ListLine<LoggedItem>>;
  /** The sentence about a month, if there is one. */
  monthly: string[];
  breaks: Listed<Broken>;
  problems: Listed<Problem>;
  subAgentPaths: Listed<string>;
}

/** `monthly` is the number of requests a month that the user gave. */
export function projectionOf(reading: Reading, monthly: number | undefined): Projection | undefined {
  const perRequest = perRequestOf(reading);
  return perRequest && projected(perRequest, monthly);
}

export function selectionOf(reading: Reading, all: boolean, quotes: boolean, monthly: number | undefined): Selection {
  const { requests, broken, problems, problemCount, subAgentPaths } = reading;
  const isShort = !all && requests.length + problemCount + subAgentPaths.length > MAX_ROWS_OF_SMALL_LOG;
  const limit = isShort ? MAX_LISTED : Infinity;
  const projection = projectionOf(reading, monthly);
  const lines = linesOfReading(reading, quotes)
    .filter(({ item }) => !item.isMinor)
    .map((line) => ({ ...line, remarks: [...monthlyRemarks(projection, line.item.id), ...line.remarks] }));
  return {
    isShort,
    list: firstOf(lines, lines.filter(({ number }) => number).length + limit),
    monthly: projection ? [monthlySentence(projection)] : monthly ? [noMonthlySentence()] : [],
    breaks: firstOf(isShort ? broken.toSorted(costliestFirst) : broken, limit),
    problems: firstOf(problems, limit, problemCount),
    subAgentPaths: firstOf(subAgentPaths, limit),
  };
}

function costliestFirst({ break: a }: Broken, { break: b }: Broken): number {
  return (b.wasted ?? 0) - (a.wasted ?? 0) || (b.lostTokens ?? 0) - (a.lostTokens ?? 0);
}

export function firstOf<Row>(all: readonly Row[], limit: number, total = all.length): Listed<Row> {
  const rows = all.slice(0, limit);
  return { rows, unlisted: total - rows.length };
}

/** The line that ends a list, if some of it is left out. */
export function andMore({ unlisted }: Listed<unknown>, lead = '  '): string[] {
  return unlisted > 0 ? [lead + t('…and {0} more.', count(unlisted))] : [];
}

export const allRequestsHint = (): string => t('To list every request, run `prefixbreak report` with `--all`.');
