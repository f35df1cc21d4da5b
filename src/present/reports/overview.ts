import { t } from '@vscode/l10n';
import type { Overview, RequestLocation } from '../../assessment/overview';
import { type FileRow, type Listed, type LostAndSpent, overviewPage, type OverviewPage } from '../overview/page';
import { breakdownOfAll, linesOfOverview } from '../overview/words';
import { printable } from '../visible-text';
import { type Entry, firstOf, listOf, notes, type Section, type Span, type Text, toned } from './page';
import { breakdownSections, headlineList, itemSections } from './sections';
import type { LayOut } from './write';

const BAR_WIDTH = 30;
const MAX_ROWS = 10;
const MAX_SHARED_ITEMS = 5;

/** Shared, it is one page that names no session, project or path. */
export function printedOverview(whole: Overview): LayOut {
  const overview = overviewPage(whole, MAX_ROWS);
  const { headlines, notices, damaged, unpriced, note, skipped, leadsWithFixes } = overview;
  const answer = toned('strong', overview.health.text);
  const isEmptyPeriod = whole.since !== undefined && whole.totals.requests === 0;
  const longerPeriod = isEmptyPeriod && t('Give `--since` a longer period, or leave it out to see all time.');

  return (audience) => {
    const { isShared, quotes } = audience;
    const placeOf = ({ path, line }: RequestLocation): Text[] => (isShared ? [] : [pathSpan(`${path}:${line}`)]);
    const lines = firstOf(linesOfOverview(whole, quotes), isShared ? MAX_SHARED_ITEMS : MAX_ROWS);
    const items = [
      ...itemSections(lines, audience, ({ item }) => placeOf(item.place)),
      { blocks: notes(overview.minorFindings) },
    ];
    const breakdown = breakdownSections(breakdownOfAll(whole, quotes), leadsWithFixes, audience, placeOf);
    const unread = isShared && skipped.rows.length > 0 && skipped.title;
    const remarks = notes(damaged.title, ...notices, unpriced, unread, note, longerPeriod);
    return {
      title: { text: t('Prompt cache overview'), size: 'large' },
      answer,
      sections: [
        { blocks: [{ text: answer }, headlineList(headlines), ...remarks] },
        ...(leadsWithFixes ? [...items, ...breakdown] : [...breakdown, ...items]),
        ...(isShared ? [] : ownSections(overview)),
      ],
    };
  };
}

const pathSpan = (path: string): Span => ({ text: printable(path), tone: 'aside', fit: 'whole' });

function ownSections(overview: OverviewPage): Section[] {
  const { sessions, days, projects, models, damaged, skipped } = overview;
  const fileEntry = ({ name, message }: FileRow): Entry => ({ figures: [], texts: [`${name}: ${message}`] });
  return [
    subtotals(t('Sessions'), sessions, ({ title, facts, path, costliest }) => [
      { text: title, fit: 'cut' },
      toned('aside', facts.join(' · ')),
      pathSpan(costliest ? `${costliest.path}:${costliest.line}` : path),
    ]),
    subtotals(t('By day'), days, ({ name }) => [[`${name}  `, ...barOf(overview, name)]]),
    subtotals(t('By project'), projects, ({ hint }) => [hint]),
    subtotals(t('By model'), models, ({ hint }) => [hint]),
    { title: t('Logs with unreadable lines'), blocks: [listOf(damaged, fileEntry)] },
    { title: skipped.title, blocks: [listOf(skipped, fileEntry)] },
  ];
}

function subtotals<Row extends LostAndSpent>(title: string, list: Listed<Row>, textsOf: (row: Row) => Text[]): Section {
  const titles = { figures: [toned('aside', t('lost')), toned('aside', t('spent'))], texts: [''] };
  const entries = list.rows.map((row) => ({ figures: [row.lost, row.spent], texts: textsOf(row) }));
  return { title, blocks: entries.length > 0 ? [{ list: { ...list, rows: [titles, ...entries] } }] : [] };
}

/** What was lost is solid, and the rest of what was spent is shaded. */
function barOf({ chart }: OverviewPage, day: string): Span[] {
  const heights = chart.find(({ name }) => name === day)?.heights;
  if (!heights) return [];
  const [lost, spent] = [Math.round(heights.lost * BAR_WIDTH), Math.round(heights.spent * BAR_WIDTH)];
  return [toned('warning', '█'.repeat(lost)), { text: '░'.repeat(spent - lost), tone: 'aside', fit: 'whole' }];
}
