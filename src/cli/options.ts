import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { tryParse } from '../log/json';
import { CustomPrices } from '../pricing/custom-prices';

export const USAGE = `Usage: prefixbreak report LOG [options]

Shows where an agent's prompt cache broke, why, and what it cost.

  --json                 Print the report as JSON
  --markdown             Print it as Markdown, with no prompt text
  --excerpts             With --markdown: quote the text at each divergence
  --prices FILE          Rates by model, as JSON: {"MODEL": {"input": 3, "cacheRead": 0.3, "output": 15}}
  --fail-on-break        Exit with 1 if the cache broke
  --max-wasted DOLLARS   Exit with 1 if breaks wasted more than this
  -h, --help             Print this help
  --version              Print the version

Exit status: 0 with a report, 1 if a limit was passed, 2 if there is no report.`;

export interface Options {
  log: string;
  form: 'terminal' | 'json' | 'markdown';
  excerpts: boolean;
  prices: CustomPrices;
  failOnBreak: boolean;
  maxWasted: number | undefined;
}

/** Throws an Error that says what is wrong with the arguments. */
export function parseOptions(args: string[]): Options | 'help' | 'version' {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      json: { type: 'boolean' },
      markdown: { type: 'boolean' },
      excerpts: { type: 'boolean' },
      prices: { type: 'string' },
      'fail-on-break': { type: 'boolean' },
      'max-wasted': { type: 'string' },
      help: { type: 'boolean', short: 'h' },
      version: { type: 'boolean' },
    },
  });
  if (values.help) return 'help';
  if (values.version) return 'version';

  const [command, log, ...extra] = positionals;
  if (command !== 'report' || log === undefined || extra.length > 0)
    throw new Error('Expected: prefixbreak report LOG');
  if (values.json && values.markdown) throw new Error('Choose either --json or --markdown.');
  if (values.excerpts && !values.markdown) throw new Error('--excerpts goes with --markdown.');
  const limit = values['max-wasted'];
  if (limit !== undefined && !/^(\d+\.?\d*|\.\d+)$/.test(limit))
    throw new Error('--max-wasted takes a number of dollars, such as 0.50.');

  return {
    log,
    form: values.json ? 'json' : values.markdown ? 'markdown' : 'terminal',
    excerpts: values.excerpts ?? false,
    prices: values.prices === undefined ? {} : readPrices(values.prices),
    failOnBreak: values['fail-on-break'] ?? false,
    maxWasted: limit === undefined ? undefined : Number(limit),
  };
}

function readPrices(path: string): CustomPrices {
  const prices = CustomPrices.safeParse(tryParse(new TextDecoder().decode(readFileSync(path)))).data;
  if (!prices) throw new Error('--prices takes a JSON file in which each model has "input", "cacheRead" and "output".');
  return prices;
}
