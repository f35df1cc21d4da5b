import { t } from '@vscode/l10n';
import { date, UNKNOWN } from '../figures';
import type { Reading } from '../reading';
import { quoted } from '../visible-text';
import * as counted from './counts';

const MAX_MODELS = 3;

/** What the log lacks, said once. */
export function noticesOf({ requests, totals, formats }: Reading): string[] {
  const notices: string[] = [];
  const outside = requests.filter((request) => request.outline?.held?.startsOutside).length;
  const cut = requests.filter((request) => request.outline?.cut).length - outside;
  const isOpenClaw = formats.includes('OpenClaw');
  if (cut > 0) {
    notices.push(
      isOpenClaw
        ? t(
            'OpenClaw cut {0} short in this log, so only what is visible was compared. `prefixbreak record` logs whole requests.',
            counted.requests(cut),
          )
        : t(
            'This file lacks earlier rows that {0} refer to, so only what is visible was compared. Open the whole transcript.',
            counted.requests(cut),
          ),
    );
  }
  if (outside > 0) {
    notices.push(
      t(
        'The server holds the start of {0}, and this log lacks it. That part counts as unknown.',
        counted.requests(outside),
      ),
    );
  }
  if (requests.some((request) => !request.outline)) {
    notices.push(
      t(
        'This transcript has usage without the requests, so it shows that the cache broke but rarely why. `prefixbreak record` logs whole requests.',
      ),
    );
  }
  if (totals.estimated > 0) {
    notices.push(
      t(
        'Usage is missing or incomplete for {0}. Figures with ~ are estimates, and leave out output that was not logged.',
        counted.requests(totals.estimated),
      ),
    );
  }
  if (totals.unknown > 0)
    notices.push(t('Usage is unknown for {0}, which the totals leave out.', counted.requests(totals.unknown)));
  if (isOpenClaw && totals.estimated + totals.unknown > 1) {
    notices.push(
      t(
        'OpenClaw keeps usage per request beside the log: in `../agents`, or in `cache-trace.jsonl` with `OPENCLAW_CACHE_TRACE=1`.',
      ),
    );
  }
  if (totals.loggedWithoutOutput > 0)
    notices.push(
      t(
        'The log has no output count for {0}, so costs leave that output out.',
        counted.requests(totals.loggedWithoutOutput),
      ),
    );
  if (totals.unpriced > 0) {
    const models = new Set(
      requests.flatMap(({ usage, cost, exchange, extraPasses }) =>
        usage && cost === undefined
          ? [exchange.model]
          : extraPasses.filter(({ rates }) => !rates).map(({ pass }) => pass.model),
      ),
    );
    const names = [...models]
      .slice(0, MAX_MODELS)
      .map((model) => (model === undefined ? t('an unnamed model') : quoted(model)));
    notices.push(
      t(
        'No price is known for {0}. Give its rates in the `prefixbreak.prices` setting, or with `--prices` on the command line.',
        names.join(', '),
      ),
    );
  }
  return notices;
}

/** Who wrote a log, for which models, and when. A maintainer needs these, and they are not private. */
export function originSentence({ formats, models, requests }: Reading): string {
  const times = requests.flatMap(({ exchange }) => exchange.time ?? []);
  const days = [...new Set([times[0], times.at(-1)].flatMap((time) => (time === undefined ? [] : date(time))))];
  const listOf = (names: Iterable<string>): string => [...new Set(names)].join(', ') || UNKNOWN;
  return t(
    'Format: {0}. API: {1}. Models: {2}. Dates: {3}.',
    listOf(formats),
    listOf(requests.map(({ exchange }) => exchange.api.name)),
    listOf(models.map(quoted)),
    days.join(' – ') || UNKNOWN,
  );
}
