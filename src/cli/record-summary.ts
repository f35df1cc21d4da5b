import { firstOf, notes, OWNER } from '../present/reports/page';
import { searchHints } from '../present/reports/report';
import type { Screen } from '../present/reports/screen';
import { headlineList, itemSections } from '../present/reports/sections';
import { asTerminalText } from '../present/reports/terminal';
import * as counted from '../present/words/counts';
import { whyNoRequests } from '../present/words/faults';
import { headlinesOf } from '../present/words/headlines';
import { healthSentence } from '../present/words/health';
import { linesOfReading } from '../present/words/list';
import { noticesOf } from '../present/words/notices';
import { unreadSentences } from '../present/words/recording';
import { PriceList } from '../providers/rates';
import type { Reading } from '../reading/reading';
import { withLog } from '../reading/with-log';
import type { RequestCounts } from '../recorder/types';
import { fileFailure } from './command';
import { withLogProgress } from './progress';
import { type Message, shownPath } from './record-messages';
import { screenOf } from './screen';

const TOP_FINDINGS = 3;

export async function recordingSummary(logPath: string, { recorded, missed, unread }: RequestCounts): Promise<Message> {
  const path = shownPath(logPath);
  const gap =
    missed > 0
      ? [`The recording is incomplete: it lacks ${counted.requests(missed)}.`, ...unreadSentences(unread)]
      : [];
  if (recorded === 0) return { message: ['Nothing was recorded.', ...gap].join(' ') };
  return {
    message: [...gap, await findingsText(logPath, missed === 0, screenOf(process.stderr))].join('\n'),
    verbatim: `\nLog: ${path}\nFull report: prefixbreak report ${/^[\w./\\:-]+$/.test(path) ? path : `"${path}"`}`,
  };
}

async function findingsText(logPath: string, isComplete: boolean, screen: Screen): Promise<string> {
  let reading: Reading;
  try {
    reading = await withLogProgress((onProgress) =>
      withLog(logPath, (log) => log.reading(new PriceList(), false), onProgress),
    );
  } catch (error) {
    // The exit status stays the command's own.
    return fileFailure(logPath, error).message ?? '';
  }
  const reason = whyNoRequests(reading);
  if (reason) return reason;

  const { problemCount } = reading;
  const lines = linesOfReading(reading).filter(({ item }) => !item.isMinor);
  // A recording that lacks some calls proves no health.
  const answer = isComplete || lines.length > 0 ? [screen.style('bold', healthSentence(reading))] : [];
  const sections = [
    {
      blocks: [
        headlineList(headlinesOf(reading)),
        ...notes(...noticesOf(reading), problemCount > 0 && counted.badLines(problemCount)),
      ],
    },
    ...itemSections(firstOf(lines, TOP_FINDINGS), OWNER, ({ item }) => searchHints(item, reading)),
  ];
  // The first line is fitted later, once it has the program's name before it.
  return [...answer, asTerminalText({ sections }, screen)].join('\n');
}
