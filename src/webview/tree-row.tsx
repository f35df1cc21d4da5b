import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import type { BreakRow, Figures, GroupRow, RequestRow, Row } from '../present/view/rows';
import { COST_POPUP_ID } from './cost-popup';
import { Icon, Words } from './parts';
import type { TreeActions } from './tree-actions';

export const domIdOf = (id: string): string => `row-${id}`;

const ICONS: Record<string, string> = { break: 'warning', failed: 'circle-slash', unknown: 'question' };
const menuFor = (row: string): string =>
  JSON.stringify({ webviewSection: 'request', preventDefaultContextMenuItems: true, row });
/** Keeps the card clear of the pointer. */
const POINTER_ROOM = 16;

interface Props {
  row: Row;
  index: number;
  top: number;
  isSelected: boolean;
  isPointedAt: boolean;
  actions: TreeActions;
}

export function TreeRow({ row, index, top, isSelected, isPointedAt, actions }: Props): JSX.Element {
  return (
    <div
      id={domIdOf(row.id)}
      class={`row ${row.kind} ${row.kind === 'request' ? `verdict-${row.verdict}` : ''}`}
      role="row"
      aria-rowindex={index + 2}
      aria-level={row.level}
      aria-posinset={row.position}
      aria-setsize={row.siblings}
      aria-expanded={'open' in row ? row.open : undefined}
      aria-selected={isSelected}
      aria-describedby={isPointedAt ? COST_POPUP_ID : undefined}
      data-vscode-context={'open' in row ? undefined : menuFor(row.id)}
      style={{ top: `${top}px`, '--level': row.level - 1 }}
      onClick={() => actions.clicked(row)}
      onContextMenu={() => actions.menuOpened(row)}
      onMouseEnter={({ clientX }) => actions.hovered(row, clientX + POINTER_ROOM)}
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

function FigureCells({ row }: { row: Figures }): JSX.Element {
  return (
    <>
      <span role="gridcell" class="figure write">
        {row.cacheWrite}
      </span>
      <span role="gridcell" class="figure">
        {row.cacheRead}
      </span>
      <span role="gridcell" class="figure cost">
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
        <b>{row.title}</b>
        <span class="text">{row.text}</span>
        {row.breaks > 0 && !row.open && <span class="tally loss">{row.breaksInWords}</span>}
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
        <span class="dim">{row.time}</span>
        <span class="text label">{row.label}</span>
      </span>
      {row.hashes.map(({ text, changed }, column) => (
        <span key={column} role="gridcell" class="hash" aria-label={changed ? t('{0}, changed', text) : undefined}>
          {changed ? <mark>{text}</mark> : text}
        </span>
      ))}
      <span role="gridcell" class="figure dim">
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
      <span class={change ? 'place' : 'place text'}>
        <Words text={text} />
      </span>
      {change && (
        <span class="change">
          <span class="lead">{change.lead}</span>
          <del>
            {change.stem}
            <b>{change.before}</b>
          </del>
          <span class="arrow"> → </span>
          <ins>
            {change.stem}
            <b>{change.after}</b>
          </ins>
        </span>
      )}
      {loss && <span class="tally loss">{t('{0} lost', loss)}</span>}
    </span>
  );
}
