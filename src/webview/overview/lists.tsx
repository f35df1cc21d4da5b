import { t } from '@vscode/l10n';
import { type ComponentChildren, Fragment, type JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Listed, LostAndSpent, OverviewPage, SessionRow, SubtotalRow } from '../../present/overview/page';
import { AccountBar, BreakdownBody } from '../breakdown';
import { countUnder, FindingRow } from '../finding-row';
import { SectionHeading, Words } from '../parts';
import type { Host } from './host';

const MORE_ROWS = 50;

interface SectionProps<Row> {
  title: string;
  list: Listed<Row>;
  rowsAtFirst: number;
  /** The number beside the title, if it is not that of all rows. */
  count?: number;
  children: (rows: Row[]) => ComponentChildren;
}

/** A list that folds away, and shows more of itself on request. */
function Section<Row>({ title, list, rowsAtFirst, count, children }: SectionProps<Row>): JSX.Element {
  const [open, setOpen] = useState(true);
  const [shown, setShown] = useState(rowsAtFirst);
  const { rows, unlisted } = list;
  const more = Math.min(MORE_ROWS, rows.length - shown);
  const section = useRef<HTMLElement>(null);
  const shownBefore = useRef(shown);
  // The button for more rows may be gone now, so the focus moves to the first of them.
  useLayoutEffect(() => {
    const row = section.current?.querySelectorAll<HTMLElement>('li, tbody tr')[shownBefore.current];
    if (shown > shownBefore.current) (row?.querySelector('button') ?? row)?.focus();
    shownBefore.current = shown;
  }, [shown]);
  return (
    <section ref={section} aria-label={title}>
      <SectionHeading open={open} onToggle={() => setOpen(!open)}>
        {title}
        <span class="badge">{count ?? rows.length + unlisted}</span>
      </SectionHeading>
      {open && children(rows.slice(0, shown))}
      {open && more > 0 && (
        <button class="link after-list" onClick={() => setShown(shown + more)}>
          {t('Show {0} more', more)}
        </button>
      )}
      {open && more <= 0 && unlisted > 0 && <p class="dim after-list">{t('…and {0} more.', unlisted)}</p>}
    </section>
  );
}

export function Findings({ host, page }: { host: Host; page: OverviewPage }): JSX.Element | null {
  const { findings, minorFindings } = page;
  if (findings.rows.length === 0 && !minorFindings) return null;
  const title = findings.rows[0]?.section ?? t('Paid for again');
  return (
    <Section title={title} list={findings} rowsAtFirst={5} count={countUnder(title, findings.rows, findings.unlisted)}>
      {(rows) => (
        <ol class="finding-list">
          {rows.map((finding, index) => (
            <Fragment key={index}>
              <FindingRow
                finding={finding}
                standsApart={finding === rows.find(({ section }) => section !== title)}
                title={t('Open the costliest case')}
                onClick={() => host.openRequest(finding.costliest, finding.key)}
              />
              {finding === rows.find(({ offersWatching }) => offersWatching) && (
                <li class="offer">
                  <button class="link" onClick={() => void host.run('watchSessions')}>
                    {t('Warn me before a cache expires')}
                  </button>
                </li>
              )}
            </Fragment>
          ))}
          {minorFindings && rows.length === findings.rows.length && (
            <li class="more">
              <Words text={minorFindings} />
            </li>
          )}
        </ol>
      )}
    </Section>
  );
}

export function WhereItWent({ host, page }: { host: Host; page: OverviewPage }): JSX.Element | null {
  const { breakdown, leadsWithFixes } = page;
  const [open, setOpen] = useState(!leadsWithFixes);
  if (!breakdown) return null;
  return (
    <section aria-label={t('Where the money went')}>
      <SectionHeading open={open} onToggle={() => setOpen(!open)}>
        {t('Where the money went')}
        <AccountBar parts={breakdown.parts} />
      </SectionHeading>
      {open && <BreakdownBody breakdown={breakdown} onOpen={(place) => host.showRequest(place)} />}
    </section>
  );
}

export function Sessions({ host, list }: { host: Host; list: Listed<SessionRow> }): JSX.Element {
  return (
    <Table title={t('Sessions')} list={list} rowsAtFirst={10}>
      {({ path, title, facts, costliest }) => (
        <button
          class="session"
          title={path}
          onClick={() => void (costliest ? host.openRequest(costliest) : host.openLog(path))}
        >
          <span class="one-line">{title}</span>{' '}
          <span class="facts dim">
            {facts.map((fact) => (
              <span key={fact}>{fact} </span>
            ))}
          </span>
        </button>
      )}
    </Table>
  );
}

export function Subtotals({ title, list }: { title: string; list: Listed<SubtotalRow> }): JSX.Element {
  return (
    <Table title={title} list={list} rowsAtFirst={7}>
      {({ name, hint }) => (
        <div class="one-line" title={hint}>
          {name}
        </div>
      )}
    </Table>
  );
}

type TableProps<Row> = Omit<SectionProps<Row>, 'children'> & { children: (row: Row) => ComponentChildren };

function Table<Row extends LostAndSpent>({ children: nameOf, ...section }: TableProps<Row>): JSX.Element {
  return (
    <Section {...section}>
      {(rows) => (
        <table>
          <thead>
            <tr>
              <th scope="col">{t('lost')}</th>
              <th scope="col">{t('spent')}</th>
              <td />
            </tr>
          </thead>
          <tbody>
            {rows.map((row, index) => (
              <tr key={index} tabIndex={-1}>
                <td class={row.hasLoss ? 'loss' : 'dim'}>{row.lost}</td>
                <td>{row.spent}</td>
                <th scope="row">{nameOf(row)}</th>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </Section>
  );
}
