import { t } from '@vscode/l10n';
import type { Request } from '../../analysis/model';
import { SEGMENTS } from '../../apis/terms';
import { clock, costOfRequest, count, UNKNOWN } from '../figures';
import { hasChanged, hashOf } from '../hashes';
import { VERDICTS } from '../words/causes';

/** The columns of the request table, in the terminal and in Markdown. */
export function columnTitles(): string[] {
  return ['#', t('line'), t('time'), ...SEGMENTS, t('count'), 'cache_write', 'cache_read', t('cost'), t('verdict')];
}

export function isHashColumn(column: number): boolean {
  return column >= 3 && column <= 5;
}

/** The columns that hold numbers. */
export function isRightAligned(column: number): boolean {
  return column < 2 || (column >= 6 && column <= 9);
}

export function cellsOf(request: Request, highlight: (hash: string, changed: boolean) => string): string[] {
  const { number, line, exchange, outline, usage, verdict } = request;
  const estimated = usage?.source === 'estimated';
  return [
    String(number),
    String(line),
    clock(exchange.time),
    ...SEGMENTS.map((segment) => highlight(hashOf(request, segment) ?? UNKNOWN, hasChanged(request, segment))),
    count(outline?.messageCount),
    count(usage?.cacheWrite, estimated),
    count(usage?.cacheRead, estimated),
    costOfRequest(request),
    VERDICTS[verdict](),
  ];
}
