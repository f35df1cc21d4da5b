import type { Relatives } from '../../reading/relatives';
import type { Breakdown } from '../words/breakdown';
import type { CostCard } from './cost-card';
import type { Details } from './details';
import type { PickItem } from './picks';
import type { Row } from './rows';
import type { Filter, TreeShape } from './state';
import type { Summary } from './summary';
import type { Timeline } from './timeline';
import type { RowLocation } from './tree';

export interface PageQuery {
  shape: TreeShape;
  /** The rows on screen. */
  first: number;
  count: number;
  /** The row that is at `first` now, and should stay there when rows above it come or go. */
  anchor: string;
  selected: string;
  bringSelectedIntoView: boolean;
}

export interface Page {
  total: number;
  /** The requests that pass the filter. */
  matches: number;
  /** The row to scroll to. */
  first: number;
  /** The rows around it, from index `start` on. */
  start: number;
  rows: Row[];
  selectedIndex: number;
}

/** What the view pulls from the worker. It gets what is on screen, and never a prompt. */
export interface ViewQueries {
  page(query: PageQuery): Page;
  matchesAny(filter: Filter): boolean;
  locate(filter: Filter, id: string): RowLocation;
  timeline(filter: Filter, maxBars: number): Timeline;
  costCard(id: string, filter?: Filter): CostCard | undefined;
  details(id: string): Details | undefined;
  breakdown(): Breakdown<{ line: number }> | undefined;
}

export type Status =
  | { kind: 'opening' }
  | {
      kind: 'shown';
      summary: Summary;
      isWhole: boolean;
      /** Goes up when the log is read from its start again, as after it was truncated or replaced. */
      restarts: number;
      /** The latest break that came after the log was first read to its end. */
      newBreak: PickItem | undefined;
    }
  | { kind: 'fault'; message: string; canReload?: boolean };

/** What the view asks of the extension. */
export interface ViewActions {
  ready(): {
    log: string;
    status: Status;
    translations: Record<string, string>;
    reveal: string | undefined;
    showsCard?: boolean;
  };
  selected(id: string, byUser: boolean): void;
  /** The requests a month, as the user typed them. An exported report is projected to them too. */
  monthlyChanged(typed: string): void;
  openBreak(id: string): void;
  openFinding(id: string): void;
  previewFix(id: string): void;
  copyFix(id: string): void;
  findInSource(findingId: string): void;
  openLine(line: number): void;
  /** Opens a sub-agent's log, by its index, or that of a session that this one came from. */
  openRelated(which: number | keyof Relatives): void;
  run(command: 'reopenAsText' | 'exportReport' | 'openLog' | 'reload'): void;
}

/** What the extension tells the view. */
export interface ViewEvents {
  statusChanged(status: Status): void;
  /** From 0 to 1, which means done. */
  progressed(part: number): void;
  /** Selects a row, which the extension already counts as selected. `showsCard` opens its cost card. */
  reveal(id: string, showsCard?: boolean): void;
  /** Does nothing. Once it is answered, the view has received all earlier messages. */
  ping(): void;
}
