import { readFileSync } from 'node:fs';
import { fileFaultOf } from '../log/faults';
import type { Screen } from '../present/reports/screen';
import { printable } from '../present/visible-text';
import { FILE_FAULTS } from '../present/words/faults';
import { type CustomPrices, parseCustomPrices } from '../providers/custom-prices';

export interface Result {
  /** 1 is kept for a limit that was passed, and 2 for a command that could not do its work. */
  status: number;
  /** For standard output: a text, or the parts of a long one. */
  output?: string | Iterable<string>;
  /** For standard error. */
  message?: string;
  /** Follows the message and is never wrapped, since it holds what is to be copied. */
  verbatim?: string;
}

export interface Command<Options> {
  /** One line, for the list in `prefixbreak --help`. */
  summary: string;
  usage: string;
  /** How far the heap may grow before its garbage is collected. More takes less time, and more memory. */
  heapGrowthPercent?: number;
  /** Takes the arguments without the command's name. Throws an Error that says what is wrong with them. */
  parse(args: string[]): Options | 'help' | 'version';
  run(options: Options, screen: Screen): Result | Promise<Result>;
}

export const LOG_HELP = `LOG is a recording, an agent's session, a trace, a cassette or a folder of
cassettes, or other JSON Lines, JSON or HAR, also as .gz or .zst. FILE#SESSION
is one session of a SQLite store, and - is standard input.`;

/** Why a file could not be read or written. */
export function fileFaultText(error: unknown): string {
  const fault = fileFaultOf(error);
  return fault ? FILE_FAULTS[fault]() : printable(String(error));
}

/** The result for an error that came up while reading or writing `path`. */
export function fileFailure(path: string, error: unknown): Result {
  return { status: 2, message: `${printable(path)}: ${fileFaultText(error)}` };
}

/** The value of `--prices`. */
export function readPrices(path: string | undefined): CustomPrices {
  if (path === undefined) return {};
  let bytes;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    const why = fileFaultOf(error) === 'folder' ? 'This is a folder.' : fileFaultText(error);
    throw new Error(`--prices ${path}: ${why}`, { cause: error });
  }
  const { prices, faults } = parseCustomPrices(new TextDecoder().decode(bytes));
  if (faults.length > 0) throw new Error(`--prices: ${faults.join(' ')}`);
  return prices;
}

/** As in `0.8` or `80%`. NaN for any other text. */
export function shareIn(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const [, digits, percent] = /^(\d+\.?\d*|\.\d+)(%?)$/.exec(text) ?? [];
  return Number(digits) / (percent ? 100 : 1);
}

export type Form = 'terminal' | 'json' | 'markdown';

export const FORM_FLAGS = {
  json: { type: 'boolean' },
  markdown: { type: 'boolean' },
  excerpts: { type: 'boolean' },
} as const;

type FormValues = Partial<Record<keyof typeof FORM_FLAGS, boolean>>;

export function formOf({ json, markdown }: FormValues): Form {
  if (json && markdown) throw new Error('Choose either --json or --markdown.');
  return json ? 'json' : markdown ? 'markdown' : 'terminal';
}

/** For a command whose other forms always quote the prompts. */
export function markdownExcerptsOf({ markdown, excerpts = false }: FormValues): boolean {
  if (excerpts && !markdown) throw new Error('--excerpts goes with --markdown.');
  return excerpts;
}
