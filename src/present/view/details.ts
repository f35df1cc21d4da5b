import { t } from '@vscode/l10n';
import { isBroken, type PromptSource, type Request } from '../../analysis/model';
import type { Reading } from '../../reading/reading';
import { dateAndClock } from '../figures';
import { adviceFor } from '../words/advice';
import { newTextSentence } from '../words/breakdown';
import { explanationOf, serverVerdictOf } from '../words/breaks';
import { titleOf, verdictSentence } from '../words/requests';
import { type PromptMap, promptMapOf } from './prompt-map';

export interface Details {
  line: number;
  number: number;
  title: string;
  subtitle: string;
  /** For a break: its cause and its loss. */
  heading: string | undefined;
  sentences: string[];
  advice: string | undefined;
  map: PromptMap | undefined;
}

export function detailsOf(request: Request, reading: Reading, promptOf: PromptSource): Details {
  const { line, number, outline, exchange } = request;
  const explanation = isBroken(request) ? explanationOf(request) : undefined;
  const isWhole = outline !== undefined && !outline.cut;
  return {
    line,
    number,
    title: titleOf(request),
    subtitle: [
      dateAndClock(exchange.time),
      reading.numbering.endsWith('records') ? t('record {0}', line) : t('line {0}', line),
    ]
      .filter(Boolean)
      .join(' · '),
    heading: explanation?.heading,
    sentences: [
      ...(explanation?.sentences ?? [verdictSentence(request), serverVerdictOf(request)]),
      newTextSentence(request, reading),
      isWhole ? undefined : t('The log lacks part of this prompt, so there is no map of it.'),
    ].filter((sentence) => sentence !== undefined),
    advice: isBroken(request) ? adviceFor(request, reading) : undefined,
    map: isWhole ? promptMapOf(request, outline, promptOf(request)) : undefined,
  };
}
