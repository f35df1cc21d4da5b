import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import { UNKNOWN } from '../present/figures';
import type { BreakRow, UsageFigures, GroupRow, RequestRow, Row } from '../present/view/rows';
import type { ShownChange } from '../present/words/excerpts';
import { COST_POPUP_ID } from './cost-popup';
import { Icon, WholeNumbers, Words } from './parts';
import { domIdOf } from './row-element';
import type { TreeActions } from './tree-actions';

const ICONS: Record<string, string> = { break: 'warning', failed: 'circle-slash', unknown: 'question' };
const menuFor = (log: string, row: string, isBreak: boolean): string =>
  JSON.stringify({ webviewSection: 'request', preventDefaultContextMenuItems: true, log, row, isBreak });
/** Keeps the card clear of the pointer. */
const POINTER_ROOM = 16;

interface Props {
  log: string;
  row: Row;
  index: number;
  isSelected: boolean;
  hasCard: boolean;
  actions: TreeActions;
}

export function TreeRow({ log, row, index, isSelected, hasCard, actions }: Props): JSX.Element {
  const verdictClasses = row.kind === 'request' ? `verdict-${row.verdict} ${row.isMatch ? '' : 'filtered-out'}` : '';
  return (
    <div
      id={domIdOf(row.id)}
      class={`row ${row.kind} ${verdictClasses}`}
      role="row"
      aria-rowindex={index + 2}
      aria-level={row.level}
      aria-posinset={row.position}
      aria-setsize={row.siblings}
      aria-expanded={'open' in row ? row.open : undefined}
      aria-selected={isSelected}
      aria-describedby={hasCard ? COST_POPUP_ID : undefined}
      data-vscode-context={
        'open' in row ? undefined : menuFor(log, row.id, row.kind === 'break' || row.verdict === 'break')
      }
      style={{ '--level': row.level - 1 }}
      onClick={() => actions.clicked(row)}
      onContextMenu={() => actions.menuOpened(row)}
      // Not onMouseEnter: that also fires when the keyboard scrolls a row under a resting pointer, and the cost card
      // would leave the selected row.
      onMouseMove={({ clientX }) => actions.hovered(row, clientX + POINTER_ROOM)}
    >
      {row.kind === 'request' ? (
        <RequestCells row={row} />
      ) : row.kind === 'break' ? (
        <BreakCell row={row} />
      ) : (
        <GroupCells row={row} />
      )}
    </div>
  );
}

function FigureCells({ row }: { row: UsageFigures }): JSX.Element {
  return (
    <>
      <span role="gridcell" class="figure write-column">
        {row.cacheWrite}
      </span>
      <span role="gridcell" class="figure read-column">
        {row.cacheRead}
      </span>
      <span role="gridcell" class="figure cost-column">
        {row.cost}
      </span>
    </>
  );
}

function GroupCells({ row }: { row: GroupRow }): JSX.Element {
  return (
    <>
      <span role="gridcell" class="name" aria-colspan={5}>
        <Icon name={row.open ? 'chevron-down' : 'chevron-right'} />
        <span class="one-line">
          <b>
            <WholeNumbers text={row.title} />
          </b>{' '}
          <span class="dim">
            <WholeNumbers text={row.text} />
          </span>
        </span>
        {row.share && <span class="row-note dim">{row.share}</span>}
        {row.breaks > 0 && !row.open && <span class="row-note loss">{row.breaksInWords}</span>}
      </span>
      <FigureCells row={row} />
    </>
  );
}

function RequestCells({ row }: { row: RequestRow }): JSX.Element {
  const icon = ICONS[row.verdict];
  return (
    <>
      <span role="gridcell" class="name">
        {icon ? <Icon name={icon} label={row.label} /> : <span class="codicon codicon-blank" />}
        <span class="number">#{row.number}</span>
        <span class="one-line">
          <span class="time dim">
            <WholeNumbers text={row.time} />
          </span>{' '}
          <span class="label">{row.label}</span>{' '}
          <span class="dim">
            <WholeNumbers text={row.text} />
          </span>
        </span>
      </span>
      {row.hashes.map(({ text, changed }, column) => (
        <span
          key={column}
          role="gridcell"
          class={`hash ${changed ? 'changed' : text === UNKNOWN ? 'unknown' : ''}`}
          aria-label={changed ? t('{0}, changed', text) : undefined}
        >
          <span class="in-full">{changed ? <mark>{text}</mark> : text}</span>
        </span>
      ))}
      <span role="gridcell" class="figure count-column dim">
        {row.messages}
      </span>
      <FigureCells row={row} />
    </>
  );
}

function BreakCell({ row: { text, change, loss } }: { row: BreakRow }): JSX.Element {
  return (
    <span role="gridcell" class="name" aria-colspan={8}>
      <Icon name={change ? 'diff' : 'info'} />
      <span class={change ? 'place one-line' : 'one-line'}>
        <Words text={text} mayBeCut />
      </span>
      {change && (
        <>
          <span class="item">{change.item}</span>
          <Change change={change} />
        </>
      )}
      {loss && <span class="row-note loss">{t('{0} lost', loss)}</span>}
    </span>
  );
}

function Change({ change: { lead, wordStart, before, after } }: { change: ShownChange }): JSX.Element {
  return (
    <span class="change">
      <span class="lead">{lead}</span>
      <del class="one-line">
        {wordStart}
        <b>{before}</b>
      </del>
      <span class="arrow"> → </span>
      <ins class="one-line">
        {wordStart}
        <b>{after}</b>
      </ins>
    </span>
  );
}
