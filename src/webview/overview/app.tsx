import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import type { FileRow, Listed, OverviewPage } from '../../present/overview/page';
import type { OverviewStatus } from '../../present/overview/protocol';
import type { Scope } from '../../present/overview/scope';
import { date } from '../../util/date';
import { DAY } from '../../util/durations';
import { Warning } from '../notices';
import { FaultMessage, Icon, ProgressBar, Words } from '../parts';
import { Headlines, Health } from '../totals';
import { DayChart } from './day-chart';
import type { Host } from './host';
import { Findings, Sessions, Subtotals, WhereItWent } from './lists';
import { PERIOD_DAYS, ScopeBar } from './scope-bar';

type StatusWithPage = OverviewStatus & { kind: 'shown' };

export function App({ host, status, scope }: { host: Host; status: OverviewStatus; scope: Scope }): JSX.Element {
  return (
    <main class="overview">
      <h1 class="unseen">{t('Prefixbreak Overview')}</h1>
      <ScopeBar host={host} scope={scope} isReading={status.kind === 'shown' && status.reading === 'going'} />
      {status.kind === 'opening' && <p class="message dim">{t('Looking for logs…')}</p>}
      {status.kind === 'fault' && <FaultMessage icon="error" text={status.message} />}
      {status.kind === 'shown' && (
        <>
          <Summary host={host} {...status} />
          {status.page.sessions.rows.length > 0 ? (
            <Details host={host} page={status.page} />
          ) : (
            status.reading === 'done' && <NothingFound host={host} {...status} />
          )}
        </>
      )}
    </main>
  );
}

function Summary({ host, page, reading }: StatusWithPage & { host: Host }): JSX.Element {
  const { headlines, health, notices, damaged, unpriced, note, skipped } = page;
  const { logsRead, logs, part } = page.progress;
  const pricesLink = (
    <button class="link" onClick={() => void host.openPrices()}>
      {t('Set prices')}
    </button>
  );
  return (
    <div class="summary">
      {reading === 'going' && <ProgressBar label={t('Reading the logs')} part={part} />}
      {(reading !== 'going' || headlines.length > 0) && (
        <div class="answer">
          <Health line={health} />
        </div>
      )}
      <Headlines
        headlines={headlines}
        remark={reading === 'going' ? t('so far: {0} of {1} logs read', logsRead, logs) : undefined}
      />
      {reading === 'stopped' && (
        <Warning text={t('Stopped after {0} of {1} logs. The figures leave out the rest.', logsRead, logs)} />
      )}
      {skipped.rows.length > 0 && <Files host={host} title={skipped.title} files={skipped} />}
      {damaged.title && <Files host={host} title={damaged.title} files={damaged} />}
      {notices.map((notice, index) => (
        <Warning key={index} text={notice} />
      ))}
      {unpriced && (
        <Warning text={unpriced} whenFolded={pricesLink}>
          {pricesLink}
        </Warning>
      )}
      {note && (
        <p class="notice dim">
          <Icon name="info" />
          {note}
        </p>
      )}
    </div>
  );
}

function Files({ host, title, files }: { host: Host; title: string; files: Listed<FileRow> }): JSX.Element {
  const linkTo = (path: string, name: string): JSX.Element => (
    <button class="link" onClick={() => void host.openLog(path)}>
      {name}
    </button>
  );
  const [first] = files.rows;
  return (
    <Warning
      text={title}
      whenFolded={first && files.rows.length === 1 && linkTo(first.path, first.name.replace(/.*[/\\]/, ''))}
    >
      <ul class="problems" tabIndex={0}>
        {files.rows.map(({ path, name, message }) => (
          <li key={path}>
            {linkTo(path, name)} <Words text={message} />
          </li>
        ))}
        {files.unlisted > 0 && <li>{t('…and {0} more.', files.unlisted)}</li>}
      </ul>
    </Warning>
  );
}

function NothingFound({
  host,
  page: { latestBefore },
  whereItLooked: where,
}: StatusWithPage & { host: Host }): JSX.Element {
  if (latestBefore !== undefined) {
    const days = PERIOD_DAYS.find((length) => latestBefore >= Date.now() - (length - 1) * DAY);
    return (
      <FaultMessage icon="calendar" text={t('The latest request was on {0}.', date(latestBefore))}>
        <button onClick={() => void host.setDays(days ?? null)}>
          {days ? t('Show the last {0} days', days) : t('Show all time')}
        </button>
      </FaultMessage>
    );
  }
  return (
    <FaultMessage icon="search" text={where}>
      <button onClick={() => void host.run('record')}>{t('Record in a Terminal')}</button>
      <button onClick={() => void host.run('openSample')}>{t('Open Sample Log')}</button>
      <button onClick={() => void host.choosePaths('folders')}>{t('Choose folders…')}</button>
    </FaultMessage>
  );
}

function Details({ host, page }: { host: Host; page: OverviewPage }): JSX.Element {
  return (
    <>
      {!page.leadsWithFixes && <WhereItWent host={host} page={page} />}
      <Findings host={host} page={page} />
      {page.leadsWithFixes && <WhereItWent host={host} page={page} />}
      {page.chart.length > 1 && <DayChart days={page.chart} />}
      <Sessions host={host} list={page.sessions} />
      <div class="splits">
        <Subtotals title={t('By project')} list={page.projects} />
        <Subtotals title={t('By model')} list={page.models} />
        <Subtotals title={t('By day')} list={page.days} />
      </div>
    </>
  );
}
