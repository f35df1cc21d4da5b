import { homedir } from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { mostUrgent } from '../../assessment/entry-at-stake';
import { speakAsEditor } from '../../present/editor/editor-words';
import { type Countdown, countdownOf } from '../../present/words/countdown';
import type { CustomPrices } from '../../providers/custom-prices';
import { PriceList } from '../../providers/rates';
import { CurrentSessions } from './current-sessions';

export interface WatchData {
  prices: CustomPrices;
  translations: Record<string, string>;
  workspaces: string[];
}

/** What the status bar is to show. Undefined hides it. */
export type WatchMessage = (Countdown & { path: string; line: number }) | undefined;

const TICK_MS = 1000;
/**
 * After a search of the agents' folders, the next waits `spacing` times as long as it took, which bounds its share of a
 * core however many sessions there are. `longest` still finds a new session before its first warning is due.
 */
const SEARCH_GAP = { shortest: 5000, spacing: 400, longest: 60_000 };

const { prices, translations, workspaces } = workerData as WatchData;
speakAsEditor(translations);

const sessions = new CurrentSessions({ home: homedir(), env: process.env, workspaces }, new PriceList(prices));
let searchAt = 0;
let shown: WatchMessage;

function search(): void {
  const start = performance.now();
  sessions.search(Date.now());
  const { shortest, spacing, longest } = SEARCH_GAP;
  searchAt = start + Math.min(longest, Math.max(shortest, (performance.now() - start) * spacing));
}

function tick(): void {
  if (performance.now() >= searchAt) search();
  const now = Date.now();
  const urgent = mostUrgent(sessions.read(now), now);
  const message = urgent && {
    ...countdownOf(urgent.entry, urgent.description, now),
    path: urgent.path,
    line: urgent.entry.line,
  };
  if (!isDeepStrictEqual(message, shown)) (parentPort as MessagePort).postMessage((shown = message));
}

tick();
setInterval(tick, TICK_MS);
