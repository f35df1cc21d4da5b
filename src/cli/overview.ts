import { homedir } from 'node:os';
import { parseArgs } from 'node:util';
import { isWhole } from '../assessment/health';
import type { Overview } from '../assessment/overview';
import { logsAt, logsInUsualPlaces } from '../formats/find-logs';
import { parseSince } from '../overview/period';
import { Survey, type Tools } from '../overview/survey';
import { threadedTools } from '../overview/threads';
import { printedOverview } from '../present/reports/overview';
import { overviewJson } from '../present/reports/overview-json';
import { inMarkdown, inTerminal } from '../present/reports/write';
import type { CustomPrices } from '../providers/custom-prices';
import { type Command, type Form, FORM_FLAGS, formOf, markdownExcerptsOf, readPrices, type Result } from './command';
import { withProgress } from './progress';

const USAGE = `Usage: prefixbreak overview [PATH...] [options]

Shows what all sessions spent and lost to broken caches, and what to change.
A PATH is a log or a folder. With none, it reads the logs of agents such as
Claude Code and Codex in their usual places, and the recordings in this folder.

  --since PERIOD   Only the last 24h, 7d or 2w, or from a date on: 2026-06-01
  --json           Print all of it as JSON
  --markdown       Print one page of Markdown, with no prompt text and no paths
  --excerpts       With --markdown: quote what changed
  --prices FILE    Rates by model, as for prefixbreak report
  -h, --help       Print this help

Example:
  prefixbreak overview --since 7d --markdown

Exit status: 0 with an overview, 2 if no log could be read.
Ctrl+C prints what was read so far, and exits with 130.`;

const FLAGS = {
  ...FORM_FLAGS,
  since: { type: 'string' },
  prices: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
} as const;

const INTERRUPTED = 130;

interface Options {
  paths: string[];
  since: number | undefined;
  form: Form;
  excerpts: boolean;
  prices: CustomPrices;
}

export const overview: Command<Options> = {
  summary: 'Show what all sessions spent and lost, and what to change',
  usage: USAGE,
  // Its threads keep nothing of a log, so their heaps are small and would be collected all the time.
  heapGrowthPercent: 100,
  parse: parseOptions,
  async run({ paths, since, form, excerpts, prices }, screen) {
    const where = { home: homedir(), env: process.env, workspaces: [process.cwd()] };
    const survey = new Survey(paths.length > 0 ? logsAt(paths) : logsInUsualPlaces(where, since));
    await runInTerminal(survey, threadedTools(prices, where));
    const whole = survey.overview(since);
    const forms = {
      terminal: () => inTerminal(printedOverview(whole), screen),
      json: () => overviewJson(whole),
      markdown: () => inMarkdown(printedOverview(whole), excerpts),
    };
    return { ...outcomeOf(whole), output: forms[form]() };
  },
};

function parseOptions(args: string[]): Options | 'help' {
  const { values, positionals: paths } = parseArgs({ args, allowPositionals: true, options: FLAGS });
  if (values.help) return 'help';
  const since = values.since === undefined ? undefined : parseSince(values.since, Date.now());
  if (values.since !== undefined && since === undefined)
    throw new Error('--since takes a period such as 24h, 7d or 2w, or a date such as 2026-06-01.');
  return {
    paths,
    since,
    form: formOf(values),
    excerpts: markdownExcerptsOf(values),
    prices: readPrices(values.prices),
  };
}

/** Shows the progress where someone is watching, and stops at Ctrl+C. */
async function runInTerminal(survey: Survey, tools: Tools): Promise<void> {
  const cancellation = new AbortController();
  const cancel = (): void => cancellation.abort();
  process.once('SIGINT', cancel);
  const words = (): string => {
    const { logsRead, logs, part } = survey.progress;
    return `Read ${logsRead} of ${logs} logs, ${Math.floor(part * 100)}%`;
  };
  await withProgress((show) => {
    show(words);
    return survey.run(tools, cancellation.signal, () => show(words));
  });
  process.off('SIGINT', cancel);
}

function outcomeOf(whole: Overview): Result {
  const { progress, sessions, skipped, since } = whole;
  if (!isWhole(whole))
    return { status: INTERRUPTED, message: `Stopped after ${progress.logsRead} of ${progress.logs} logs.` };
  // A period with no requests is an answer, unless they may be in a file that could not be read.
  const isQuiet = since !== undefined && skipped.length === 0;
  return sessions.length > 0 || isQuiet ? { status: 0 } : { status: 2, message: 'No log with requests could be read.' };
}
