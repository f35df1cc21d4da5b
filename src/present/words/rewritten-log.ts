import { t } from '@vscode/l10n';
import type { NoCopy } from '../../reading/copy';
import { count } from '../figures';
import { printable } from '../visible-text';
import { noCopySentence } from './copies';
import * as counted from './counts';

interface Done {
  kind: 'done';
  requests: number;
  /** These three count requests too. */
  changed: number;
  masked: number;
  withoutPrompt: number;
  /** The log itself has placeholders for some values. */
  wasMasked: boolean;
  badLines: number;
}

export type RewritingOutcome =
  | Done
  | NoCopy
  | { kind: 'no-prompts' }
  /** One application has so many requests, of which about `fitting` could be rewritten. */
  | { kind: 'too-large'; requests: number; fitting: number };

/** What came of rewriting the requests of `log` into `out`. The first sentence can stand alone. */
export function rewritingSentences(outcome: RewritingOutcome, log: string, out: string): string[] {
  switch (outcome.kind) {
    case 'done':
      return doneSentences(outcome, printable(out));
    case 'no-prompts':
      return [`${printable(log)}: ${t('This log does not hold the requests as they were sent. Record the program.')}`];
    case 'too-large':
      return [
        t(
          'One application has {0}, and only about {1} requests of that size can be rewritten at once. Use a part of the log.',
          counted.requests(outcome.requests),
          count(outcome.fitting),
        ),
      ];
    default:
      return [noCopySentence(outcome, log, out)];
  }
}

function doneSentences(done: Done, out: string): string[] {
  const { requests, changed, masked, withoutPrompt, wasMasked, badLines } = done;
  return [
    t('Wrote {0}: {1}, {2} of them rewritten.', out, counted.requests(requests), count(changed)),
    t('It holds your prompts, so its permissions let only you read it.'),
    masked > 0 && t('Text that looks like a credential is covered with dots in {0}.', counted.requests(masked)),
    wasMasked && t('Values that the log masks are masked here too.'),
    withoutPrompt > 0 &&
      t('Left out, since the log does not hold them as they were sent: {0}.', counted.requests(withoutPrompt)),
    badLines > 0 && t('{0}. None of that is in the file.', counted.badLines(badLines)),
  ].filter((sentence) => sentence !== false);
}
