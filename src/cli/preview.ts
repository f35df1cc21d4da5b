import { parseArgs } from 'node:util';
import { whyNoStep } from '../present/fix-preview';
import { previewPage } from '../present/reports/preview';
import type { Screen } from '../present/reports/screen';
import { asTerminalText } from '../present/reports/terminal';
import { printable } from '../present/visible-text';
import { whyNoRequests } from '../present/words/faults';
import { rewritingSentences } from '../present/words/rewritten-log';
import type { CustomPrices } from '../providers/custom-prices';
import { PriceList } from '../providers/rates';
import type { Log } from '../reading/log';
import { withLog } from '../reading/with-log';
import { rewriteLog } from '../rewritten-log';
import { type Command, fileFailure, LOG_HELP, readPrices, type Result } from './command';
import { withLogProgress } from './progress';
import { fitted } from './screen';

const USAGE = `Usage: prefixbreak preview LOG [options]

Shows one request of each application before and after the fixes, as a diff.

${LOG_HELP}

  --step N        Show only the fix that has this number in the report
  --out FILE      Write every request as it would be sent, in JSON Lines, to
                  try on your own evaluation. With --step, after fixes 1 to N.
                  Only you can read the file, and none is ever overwritten
  --prices FILE   Dollars per million tokens, as for report
  -h, --help      Print this help

Example:
  prefixbreak preview agent.jsonl --out fixed.jsonl

Exit status: 0 with a preview or a file, or with nothing to fix, else 2.`;

const FLAGS = {
  step: { type: 'string' },
  out: { type: 'string' },
  prices: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean' },
} as const;

interface Options {
  log: string;
  step: number | undefined;
  out: string | undefined;
  prices: CustomPrices;
}

export const preview: Command<Options> = {
  summary: 'Show the fixes as a diff, or write the fixed requests',
  usage: USAGE,

  parse(args) {
    const { values, positionals } = parseArgs({ args, allowPositionals: true, options: FLAGS });
    if (values.help) return 'help';
    if (values.version) return 'version';
    const [log, ...extra] = positionals;
    const { step, out } = values;
    if (log === undefined || extra.length > 0) throw new Error('Expected: prefixbreak preview LOG');
    if (step !== undefined && !/^[1-9]\d*$/.test(step))
      throw new Error('--step takes the number that a fix has in the report, such as 1.');
    if (out === '' || out === '-') throw new Error('--out takes the name of a new file.');
    return { log, step: step === undefined ? undefined : Number(step), out, prices: readPrices(values.prices) };
  },

  run: (options, screen) =>
    options.out === undefined
      ? withLogProgress((onProgress) => withLog(options.log, (log) => diffOf(log, options, screen), onProgress)).catch(
          (error) => fileFailure(options.log, error),
        )
      : writeTo(options.out, options, screen),
};

function diffOf(log: Log, options: Options, screen: Screen): Result {
  const reading = log.reading(new PriceList(options.prices), false);
  const reason = whyNoRequests(reading) ?? whyNoStep(reading, options.step);
  if (reason) return { status: 2, message: `${printable(options.log)}: ${reason}` };
  return { status: 0, output: asTerminalText(previewPage(reading, options.step), screen) };
}

async function writeTo(out: string, { log, step, prices }: Options, screen: Screen): Promise<Result> {
  const outcome = await withLogProgress((onProgress) => rewriteLog(log, out, { prices, lastStep: step, onProgress }));
  const text = rewritingSentences(outcome, log, out).join('\n');
  return outcome.kind === 'done' ? { status: 0, output: await fitted(text, screen) } : { status: 2, message: text };
}
