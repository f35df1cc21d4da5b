import { t } from '@vscode/l10n';
import type { Request } from '../../analysis/model';
import { SEGMENTS } from '../../apis/terms';
import { clock, costOfRequest, count, UNKNOWN } from '../figures';
import { hasChanged, hashOf } from '../hashes';
import { VERDICTS } from '../words/causes';
import { type Audience, type Column, type Span, type Table, toned } from './page';

/**
 * The narrower tables have one column that names the changed segments in place of the three hashes. A log without
 * prompts gets no columns about them.
 */
export function requestTable(requests: readonly Request[], { isShared }: Audience): Table {
  const column = (title: string, cell: (request: Request) => Span): Column => ({ title, cells: requests.map(cell) });
  const numeric: typeof column = (title, cell) => ({ ...column(title, cell), isNumber: true });
  const hashCell = (hash: string, isChanged: boolean): Span => {
    if (isShared) return isChanged ? toned('strong', `\`${hash}\``) : `\`${hash}\``;
    return isChanged ? `[${hash}]` : ` ${hash} `;
  };
  const number = numeric('#', (request) => String(request.number));
  const line = numeric(t('line'), (request) => String(request.line));
  const time = column(t('time'), ({ exchange }) => clock(exchange.time));
  const hashes = SEGMENTS.map((segment) =>
    column(segment, (request) => hashCell(hashOf(request, segment) ?? UNKNOWN, hasChanged(request, segment))),
  );
  const changed = column(t('changed'), (request) => SEGMENTS.filter((one) => hasChanged(request, one)).join(', '));
  const messages = numeric(t('message count'), ({ outline }) => count(outline?.messageCount));
  const outcome = [
    numeric('cache_write', ({ usage }) => count(usage?.cacheWrite, usage?.source === 'estimated')),
    numeric('cache_read', ({ usage }) => count(usage?.cacheRead, usage?.source === 'estimated')),
    numeric(t('cost'), costOfRequest),
    column(t('verdict'), ({ verdict }) => VERDICTS[verdict]()),
  ];
  const hasPrompts = requests.some(
    (request) => request.outline ?? SEGMENTS.some((segment) => hashOf(request, segment)),
  );
  const ofPrompts = (...columns: Column[]): Column[] => (hasPrompts ? columns : []);
  return {
    columns: [number, line, time, ...ofPrompts(...hashes, messages), ...outcome],
    narrower: [
      [number, line, time, ...ofPrompts(changed, messages), ...outcome],
      [line, time, ...ofPrompts(changed), ...outcome],
      [line, ...ofPrompts(changed), ...outcome],
      [line, ...outcome],
    ],
  };
}
