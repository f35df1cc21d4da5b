import { parseArgs } from 'node:util';
import type { GateOptions } from '../assessment/gate';
import { checkPage, jsonCheck } from '../present/reports/check';
import {
  type CheckedLog,
  checkedLog,
  type CheckOptions,
  unjudgedLog,
  worstResultOf,
} from '../present/reports/checked-log';
import { inMarkdown, inTerminal } from '../present/reports/write';
import { CAUSES } from '../present/words/causes';
import { PriceList } from '../providers/rates';
import { readSession } from '../reading/sub-agents';
import { type Command, fileFaultText, type Form, FORM_FLAGS, formOf, shareIn } from './command';
import { withLogProgress } from './progress';

const USAGE = `Usage: prefixbreak check LOG... [options]

Fails if the prompts in a log break the cache, or keep it from being used.
Expiry and the provider's own misses do not fail it.

  --allow CAUSE      Accept a cause, such as compaction. May be repeated
  --min-read SHARE   Also fail if less was read from cache: 0.8 or 80%
  --json             Print the result as JSON
  --markdown         Print it as Markdown, for a pull request or a job summary
  --excerpts         Quote the prompts' text. Without it, none is printed
  -h, --help         Print this help

Example:
  prefixbreak check cache-test.jsonl --allow compaction --markdown

Exit status: 0 if every log passes, 1 if one fails, else 2: cannot be judged.`;

const FLAGS = {
  ...FORM_FLAGS,
  allow: { type: 'string', multiple: true },
  'min-read': { type: 'string' },
  help: { type: 'boolean', short: 'h' },
} as const;

const STATUSES = { pass: 0, fail: 1, 'cannot-judge': 2 };

interface Options extends CheckOptions {
  logs: string[];
  form: Form;
}

export const check: Command<Options> = {
  summary: 'Fail if the prompts in a log break the cache, for CI',
  usage: USAGE,
  parse: parseOptions,
  async run(options, screen) {
    const logs: CheckedLog[] = [];
    await withLogProgress(async (onProgress) => {
      for (const path of options.logs) {
        try {
          logs.push(checkedLog(path, await readSession(path, new PriceList(), onProgress), options));
        } catch (error) {
          logs.push(unjudgedLog(path, fileFaultText(error)));
        }
      }
    });
    const forms = {
      terminal: () => inTerminal(checkPage(logs), screen),
      json: () => jsonCheck(logs),
      markdown: () => inMarkdown(checkPage(logs), options.excerpts),
    };
    return { status: STATUSES[worstResultOf(logs)], output: forms[options.form]() };
  },
};

function parseOptions(args: string[]): Options | 'help' {
  const { values, positionals: logs } = parseArgs({ args, allowPositionals: true, options: FLAGS });
  if (values.help) return 'help';
  if (logs.length === 0) throw new Error('Expected: prefixbreak check LOG...');

  const allowed = (values.allow ?? []).flatMap((causes) => causes.split(','));
  const unknown = allowed.find((cause) => !Object.hasOwn(CAUSES, cause));
  if (unknown !== undefined) throw new Error(`--allow takes one of ${Object.keys(CAUSES).join(', ')}.`);
  const minRead = shareIn(values['min-read']);
  if (minRead !== undefined && !(minRead <= 1)) throw new Error('--min-read takes a share, such as 0.8 or 80%.');
  return {
    logs,
    allowed: allowed as GateOptions['allowed'],
    minRead,
    form: formOf(values),
    excerpts: values.excerpts ?? false,
  };
}
