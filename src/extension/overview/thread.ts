import { homedir } from 'node:os';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { config } from '@vscode/l10n';
import { logsAt, logsInUsualPlaces } from '../../overview/find-logs';
import { startOfLastDays } from '../../overview/period';
import { Survey } from '../../overview/survey';
import { type ReadingSettings, threadedTools } from '../../overview/threads';
import { overviewPage } from '../../present/overview/page';
import type { OverviewStatus, Scope } from '../../present/overview/protocol';

export interface ThreadData {
  scope: Scope;
  settings: ReadingSettings;
  workspaces: string[];
}

export type ThreadOrder = { kind: 'cancel' } | { kind: 'period'; days: Scope['days'] };

const MAX_ROWS = 500;
const MIN_UPDATE_GAP_MS = 400;
/** Adding up what has been read so far may take one part in this many of the time. */
const UPDATE_SPACING = 10;

// Listing folders and adding up a year of requests would hold up other extensions, so this runs in a thread.
const { scope, settings, workspaces } = workerData as ThreadData;
const port = parentPort as MessagePort;
config({ contents: settings.translations });

const where = { home: homedir(), env: process.env, workspaces };
const survey = new Survey(scope.paths.length > 0 ? logsAt(scope.paths) : logsInUsualPlaces(where));
const cancellation = new AbortController();
let { days } = scope;
let reading: 'going' | 'done' | 'stopped' = 'going';
let updateAt = performance.now() + MIN_UPDATE_GAP_MS;

function update(): void {
  const start = performance.now();
  const since = days === undefined ? undefined : startOfLastDays(days, Date.now());
  const status: OverviewStatus = { kind: 'shown', page: overviewPage(survey.overview(since), MAX_ROWS), reading };
  port.postMessage(status);
  updateAt = performance.now() + Math.max(MIN_UPDATE_GAP_MS, (performance.now() - start) * UPDATE_SPACING);
}

port.on('message', (order: ThreadOrder) => {
  if (order.kind === 'cancel') return cancellation.abort();
  ({ days } = order);
  update();
});

// The first log may be a long one, and the view can offer to stop only once it has a page.
update();
// An error here ends the thread, and the view offers to read again.
void survey
  .run(threadedTools(settings, where), cancellation.signal, () => performance.now() >= updateAt && update())
  .then(() => {
    reading = survey.progress.logsRead < survey.progress.logs ? 'stopped' : 'done';
    update();
  });
