import { parseArgs } from 'node:util';
import { limitPassed, type LimitPassed } from '../assessment/gate';
import { requestsIn } from '../assessment/projection';
import { logsAt } from '../formats/find-logs';
import { fileFaultOf } from '../log/faults';
import { money } from '../present/figures';
import { jsonReport } from '../present/reports/json';
import { reportPage } from '../present/reports/report';
import type { Screen } from '../present/reports/screen';
import { inMarkdown, inTerminal } from '../present/reports/write';
import { printable } from '../present/visible-text';
import * as counted from '../present/words/counts';
import { whyNoRequests } from '../present/words/faults';
import type { CustomPrices } from '../providers/custom-prices';
import { PriceList } from '../providers/rates';
import type { Reading } from '../reading/reading';
import { readSession } from '../reading/sub-agents';
import {
  type Command,
  fileFailure,
  type Form,
  FORM_FLAGS,
  formOf,
  LOG_HELP,
  markdownExcerptsOf,
  readPrices,
  type Result,
} from './command';
import { withLogProgress } from './progress';

const USAGE = `Usage: prefixbreak report LOG [options]

Shows where an agent's prompt cache broke, why, and what it cost.

${LOG_HELP}

  --all                  List every request, also of a long log
  --monthly REQUESTS     Also project the amounts to so many requests a month
  --json                 Print the report as JSON
  --markdown             Print it as Markdown, with no prompt text
  --excerpts             With --markdown: quote the text that changed
  --prices FILE          Dollars per million tokens, as JSON:
                         {"MODEL": {"input": 3, "cacheRead": 0.3, "output": 15}}
  --fail-on-break        Exit with 1 if the cache broke
  --max-wasted DOLLARS   Exit with 1 if more was wasted, counting sub-agents
  -h, --help             Print this help

Example:
  prefixbreak report agent.jsonl --markdown > report.md

Exit status: 0 with a report, 1 if a limit was passed, 2 if there is no report.`;

const FLAGS = {
  ...FORM_FLAGS,
  all: { type: 'boolean' },
  monthly: { type: 'string' },
  prices: { type: 'string' },
  'fail-on-break': { type: 'boolean' },
  'max-wasted': { type: 'string' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean' },
} as const;

const FOR_SEVERAL = 'For several, run: prefixbreak overview PATH...';

interface Options {
  log: string;
  form: Form;
  excerpts: boolean;
  all: boolean;
  monthly: number | undefined;
  prices: CustomPrices;
  failOnBreak: boolean;
  maxWasted: number | undefined;
}

export const report: Command<Options> = {
  summary: 'Show where the cache broke in one log, why, and what it cost',
  usage: USAGE,
  parse: parseOptions,
  run: (options, screen) =>
    withLogProgress((onProgress) => readSession(options.log, new PriceList(options.prices), onProgress))
      .then((session) => reportOn(session, options, screen))
      .catch((error) => failureOn(options.log, error)),
};

function parseOptions(args: string[]): Options | 'help' | 'version' {
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options: FLAGS });
  if (values.help) return 'help';
  if (values.version) return 'version';

  const [log, ...extra] = positionals;
  if (log === undefined) throw new Error('Expected: prefixbreak report LOG');
  if (extra.length > 0) throw new Error(`report reads one log. ${FOR_SEVERAL}`);
  const limit = values['max-wasted'];
  if (limit !== undefined && !/^(\d+\.?\d*|\.\d+)$/.test(limit))
    throw new Error('--max-wasted takes a number of dollars, such as 0.50.');
  const monthly = values.monthly === undefined ? undefined : requestsIn(values.monthly);
  if (values.monthly !== undefined && !monthly)
    throw new Error('--monthly takes a number of requests, such as 250000 or 250k.');

  return {
    log,
    monthly,
    form: formOf(values),
    excerpts: markdownExcerptsOf(values),
    all: values.all ?? false,
    prices: readPrices(values.prices),
    failOnBreak: values['fail-on-break'] ?? false,
    maxWasted: limit === undefined ? undefined : Number(limit),
  };
}

/** A folder that is one log, such as a trace, has been opened before it comes to this. */
function failureOn(path: string, error: unknown): Result {
  const isFolderOfLogs = fileFaultOf(error) === 'folder' && logsAt([path]).logs.length > 0;
  return isFolderOfLogs
    ? { status: 2, message: `${printable(path)} is a folder, and report reads one log.\n${FOR_SEVERAL}` }
    : fileFailure(path, error);
}

export function reportOn(reading: Reading, options: Options, screen: Screen): Result {
  const reason = whyNoRequests(reading);
  if (reason) return { status: 2, message: `${printable(options.log)}: ${reason}` };

  const forms = {
    terminal: () => inTerminal(reportPage(reading, options), screen),
    json: () => jsonReport(reading, options.monthly),
    markdown: () => inMarkdown(reportPage(reading, options), options.excerpts),
  };
  const passed = limitPassed(reading, options.failOnBreak, options.maxWasted);
  const message = passed && limitSentence(passed, options);
  return { status: message ? 1 : 0, output: forms[options.form](), message };
}

function limitSentence(passed: LimitPassed, { maxWasted }: Options): string {
  switch (passed.kind) {
    case 'breaks':
      return `The log has ${counted.breaks(passed.count)}.`;
    case 'wasted':
      return `${money(passed.dollars, false, 4)} was wasted, and the limit is $${maxWasted}.`;
    case 'unpriced':
      return `The cost of ${passed.count === 1 ? '1 loss' : `${passed.count} losses`} is unknown, so the limit cannot be shown to hold. For an unknown model, give --prices.`;
  }
}
