import { t } from '@vscode/l10n';
import type { NoCopy } from '../../reading/copy';
import { count } from '../figures';
import { quoted, printable } from '../visible-text';
import { noCopySentence } from './copies';
import * as counted from './counts';

/** Where a redacted copy failed its check against the original. */
export interface CopyFault {
  aspect: 'verdict' | 'cause' | 'offset' | 'dollars' | 'findings' | 'words';
  line: number;
}

interface Done {
  kind: 'done';
  requests: number;
  breaks: number;
  bytes: number;
  /** As the copy has them. */
  models: string[];
  hosts: string[];
  /** The copy keeps the few words by which the analysis recognises a date, an id or a compaction. */
  keepsCauseWords: boolean;
  badLines: number;
  /** Sub-agents' logs, which are not in the copy. */
  subAgentLogs: number;
}

export type RedactionOutcome = Done | NoCopy | ({ kind: 'check-failed' } & CopyFault);

const COPY_FAULTS: Record<CopyFault['aspect'], (line: number) => string> = {
  verdict: (line) => t('The copy would give the request on line {0} another verdict or another place.', line),
  cause: (line) => t('The copy would give the break on line {0} another cause.', line),
  offset: (line) => t('The copy would show the break on line {0} at another character.', line),
  dollars: (line) => t('The copy would give the request on line {0} another cost.', line),
  findings: (line) => t('The copy would give other findings for the request on line {0}.', line),
  words: (line) => t('The copy would still hold a word of the request on line {0}.', line),
};

/** What came of redacting `log` into `out`. The first sentence can stand alone, as in a notification. */
export function redactionSentences(outcome: RedactionOutcome, log: string, out: string): string[] {
  switch (outcome.kind) {
    case 'done':
      return doneSentences(outcome, printable(out));
    case 'check-failed':
      return [
        `${t('No file was written.')} ${COPY_FAULTS[outcome.aspect](outcome.line)}`,
        t('Redact a part of the log without that line, or share the Markdown report, which holds no prompt text.'),
      ];
    default:
      return [noCopySentence(outcome, log, out)];
  }
}

function doneSentences(done: Done, out: string): string[] {
  const list = (names: string[]): string => names.map(quoted).join(', ');
  const size = count(Math.ceil(done.bytes / 1000));
  return [
    t('Wrote {0}: {1}, {2}, {3} kB.', out, counted.requests(done.requests), counted.breaks(done.breaks), size),
    t('Checked against the original: the same verdicts, causes, offsets and dollars, and none of your words left.'),
    t(
      'It still reveals times, token counts, costs, the structure of each request, the length of every word, punctuation, which lines are equal, and what the two sides of a change have in common. Someone who has a text can tell whether it is in the log.',
    ),
    done.keepsCauseWords &&
      t(
        'To keep its causes, the lines that changed also keep the names of days and months, names such as `id` before a value, the plural after a number, and words such as `removed` in short texts.',
      ),
    done.models.length > 0 && t('Models that it names: {0}', list(done.models)),
    done.hosts.length > 0 && t('Hosts that it names: {0}', list(done.hosts)),
    done.badLines > 0 && t('{0}. The copy says so, and holds none of that text.', counted.badLines(done.badLines)),
    done.subAgentLogs > 0 && t('The logs of its sub-agents are not in the copy. Redact each one that you need.'),
  ].filter((sentence) => sentence !== false);
}
