import { t } from '@vscode/l10n';
import type { Request } from '../../analysis/model';
import { totalsOf } from '../../analysis/totals';
import { SEGMENTS } from '../../apis/terms';
import { clock, costOfAll, costOfRequest, count, percentRead, UNKNOWN } from '../figures';
import type { Group } from '../grouping';
import { hasChanged, hashOf } from '../hashes';
import { VERDICTS } from '../words/causes';
import * as counted from '../words/counts';

/** One line in place of a group's rows. */
export function groupSummary({ text, requests }: Group): string {
  const totals = totalsOf(requests);
  const read = percentRead(totals);
  const figures = [counted.requests(totals.requests), costOfAll(totals), read && t('{0} read from cache', read)];
  return [text, figures.filter(Boolean).join(', ')].filter(Boolean).join(': ');
}

/** A column of the request table, in the terminal and in Markdown. */
export interface Column {
  title: string;
  cell: (request: Request) => string;
  isNumber?: boolean;
}

/**
 * The table in full, and then ever narrower. Those have one column that names the changed segments in place of the
 * three hashes. A log without prompts gets no columns about them.
 */
export function requestTables(
  requests: readonly Request[],
  showHash: (hash: string, changed: boolean) => string,
): [Column[], ...Column[][]] {
  const numeric = (title: string, cell: Column['cell']): Column => ({ title, cell, isNumber: true });
  const number = numeric('#', (request) => String(request.number));
  const line = numeric(t('line'), (request) => String(request.line));
  const time: Column = { title: t('time'), cell: ({ exchange }) => clock(exchange.time) };
  const hashes = SEGMENTS.map((segment): Column => ({
    title: segment,
    cell: (request) => showHash(hashOf(request, segment) ?? UNKNOWN, hasChanged(request, segment)),
  }));
  const changed: Column = {
    title: t('changed'),
    cell: (request) => SEGMENTS.filter((segment) => hasChanged(request, segment)).join(', '),
  };
  const messages = numeric(t('message count'), ({ outline }) => count(outline?.messageCount));
  const outcome: Column[] = [
    numeric('cache_write', ({ usage }) => count(usage?.cacheWrite, usage?.source === 'estimated')),
    numeric('cache_read', ({ usage }) => count(usage?.cacheRead, usage?.source === 'estimated')),
    numeric(t('cost'), costOfRequest),
    { title: t('verdict'), cell: ({ verdict }) => VERDICTS[verdict]() },
  ];
  const hasPrompts = requests.some(
    (request) => request.outline ?? SEGMENTS.some((segment) => hashOf(request, segment)),
  );
  const ofPrompts = (...columns: Column[]): Column[] => (hasPrompts ? columns : []);
  return [
    [number, line, time, ...ofPrompts(...hashes, messages), ...outcome],
    [number, line, time, ...ofPrompts(changed, messages), ...outcome],
    [line, time, ...ofPrompts(changed), ...outcome],
    [line, ...ofPrompts(changed), ...outcome],
    [line, ...outcome],
  ];
}
