import type { RequestLocation } from '../../assessment/overview';
import type { OverviewPage } from './page';
import type { Scope } from './scope';

export type OverviewStatus =
  | { kind: 'opening' }
  | { kind: 'shown'; page: OverviewPage; reading: 'going' | 'done' | 'stopped'; whereItLooked: string }
  | { kind: 'fault'; message: string };

/** What the overview's view asks of the extension. */
export interface OverviewActions {
  ready(): { status: OverviewStatus; scope: Scope; translations: Record<string, string> };
  setDays(days: number | null): void;
  choosePaths(kind: 'folders' | 'logs' | 'usual'): void;
  readAgain(): void;
  cancel(): void;
  openLog(path: string): void;
  /** Opens the finding with this key at that request. Without a key, whatever was lost there. */
  openRequest(place: RequestLocation, findingKey?: string): void;
  /** Opens the log with that request selected. */
  showRequest(place: RequestLocation): void;
  openPrices(): void;
  run(command: 'record' | 'openSample' | 'watchSessions'): void;
}

/** What the extension tells the view. */
export interface OverviewEvents {
  changed(status: OverviewStatus, scope: Scope): void;
}
