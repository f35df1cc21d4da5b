import { parseArgs } from 'node:util';
import { againstLimit, compareRuns, type Comparison, type LimitVerdict } from '../assessment/comparison';
import { type Run, runOf } from '../assessment/run';
import { comparisonPage, jsonComparison } from '../present/reports/comparison';
import { inMarkdown, inTerminal } from '../present/reports/write';
import { printable } from '../present/visible-text';
import { whyNoRequests } from '../present/words/faults';
import type { CustomPrices } from '../providers/custom-prices';
import { PriceList } from '../providers/rates';
import { withLog } from '../reading/with-log';
import {
  type Command,
  fileFailure,
  type Form,
  FORM_FLAGS,
  formOf,
  markdownExcerptsOf,
  readPrices,
  shareIn,
} from './command';
import { withLogProgress } from './progress';

const USAGE = `Usage: prefixbreak compare BEFORE AFTER [options]

Says what a change saved on an answered request in an empty cache, and of each
step whether it is fixed, with what it promised and what it achieved. One that
the second run could not have shown is "not tested".

  --max-increase SHARE   Exit with 1 if a request costs this much more: 5%
  --json                 Print the comparison as JSON
  --markdown             Print it as Markdown, with no prompt text
  --excerpts             With --markdown: quote what changed
  --prices FILE          Rates by model, as for report
  -h, --help             Print this help

Example:
  prefixbreak compare main.jsonl branch.jsonl --max-increase 5% --markdown

Exit status: 0 with a comparison, 1 above the limit, 2 if there is no
comparison or the limit cannot be judged. To fail on a fault, use check.`;

const FLAGS = {
  ...FORM_FLAGS,
  prices: { type: 'string' },
  'max-increase': { type: 'string' },
  help: { type: 'boolean', short: 'h' },
} as const;

const WHY_NOT_JUDGED = {
  'different-agents': 'the logs are of different agents.',
  'no-cost': 'a run has no answered request with a cost. For an unknown model, give --prices.',
  'bad-lines': 'a log has lines that could not be read.',
  'missing-application': 'the second log lacks an application of the first.',
};

interface Options {
  logs: string[];
  form: Form;
  excerpts: boolean;
  prices: CustomPrices;
  maxIncrease: number | undefined;
}

export const compare: Command<Options> = {
  summary: 'Show what a change fixed, by comparing the logs of two runs',
  usage: USAGE,
  parse: parseOptions,
  async run({ logs, form, excerpts, prices, maxIncrease }, screen) {
    const runs: Run[] = [];
    for (const path of logs) {
      try {
        const run = await withLogProgress((onProgress) =>
          withLog(
            path,
            (log) => {
              const reading = log.reading(new PriceList(prices), false);
              return whyNoRequests(reading) ?? runOf(reading);
            },
            onProgress,
          ),
        );
        if (typeof run === 'string') return { status: 2, message: `${printable(path)}: ${run}` };
        runs.push(run);
      } catch (error) {
        return fileFailure(path, error);
      }
    }
    const comparison = compareRuns(...(runs as [Run, Run]));
    const forms = {
      terminal: () => inTerminal(comparisonPage(comparison), screen),
      json: () => jsonComparison(comparison),
      markdown: () => inMarkdown(comparisonPage(comparison), excerpts),
    };
    const verdict = maxIncrease === undefined ? 'within' : againstLimit(comparison, maxIncrease);
    const output = forms[form]();
    if (verdict === 'within') return { status: 0, output };
    return { status: verdict === 'above' ? 1 : 2, output, message: limitSentence(verdict, comparison, maxIncrease) };
  },
};

function parseOptions(args: string[]): Options | 'help' {
  const { values, positionals: logs } = parseArgs({ args, allowPositionals: true, options: FLAGS });
  if (values.help) return 'help';
  if (logs.length !== 2) throw new Error('Expected: prefixbreak compare BEFORE AFTER');
  const maxIncrease = shareIn(values['max-increase']);
  // A bare 5 is far more likely meant as 5% than as 500%.
  if (Number.isNaN(maxIncrease) || Number(values['max-increase']) >= 1)
    throw new Error('--max-increase takes a share, such as 0.05 or 5%.');
  return {
    logs,
    form: formOf(values),
    excerpts: markdownExcerptsOf(values),
    prices: readPrices(values.prices),
    maxIncrease,
  };
}

function limitSentence(verdict: Exclude<LimitVerdict, 'within'>, { saved }: Comparison, limit = 0): string {
  const percent = (share: number): string => `${Number((share * 100).toPrecision(3))}%`;
  if (verdict === 'above')
    return `A request costs ${percent(-(saved?.share ?? 0))} more than before, and the limit is ${percent(limit)}.`;
  return `The limit cannot be judged: ${WHY_NOT_JUDGED[verdict]}`;
}
