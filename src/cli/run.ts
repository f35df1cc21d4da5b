import { parseArgs } from 'node:util';
import { version } from '../../package.json';
import type { Style } from '../present/reports/terminal-text';
import { printable } from '../present/visible-text';
import { check } from './check';
import type { Command, Result } from './command';
import { compare } from './compare';
import { overview } from './overview';
import { record } from './record';
import { redact } from './redact';
import { report, REPORT_FLAGS } from './report';

const COMMANDS = new Map<string, Command<unknown>>([
  // In the order of the help.
  ['report', report],
  ['overview', overview],
  ['check', check],
  ['compare', compare],
  ['record', record],
  ['redact', redact],
]);

/** Gives a promise only if the command does. */
export function run(args: string[], style: Style = (_, text) => text): Result | Promise<Result> {
  const { name, rest } = splitAtName(args);
  const command = COMMANDS.get(name);
  let options;
  try {
    options = command ? command.parse(rest) : parseWithoutCommand(args);
  } catch (error) {
    const help = command && command !== report ? `${name} --help` : '--help';
    return { status: 2, message: `${printable((error as Error).message)}\nSee prefixbreak ${help}.` };
  }
  if (options === 'version') return { status: 0, output: version };
  if (!command) return { status: 0, output: generalHelp() };
  return options === 'help' ? { status: 0, output: command.usage } : command.run(options, style);
}

/** The name is the first word that is neither a flag nor a flag's value: the flags of `report` may come before it. */
function splitAtName(args: string[]): { name: string; rest: string[] } {
  const { tokens } = parseArgs({ args, options: REPORT_FLAGS, strict: false, tokens: true });
  const word = tokens.find((token) => token.kind === 'positional');
  return word ? { name: word.value, rest: args.toSpliced(word.index, 1) } : { name: '', rest: args };
}

function parseWithoutCommand(args: string[]): 'help' | 'version' {
  const { values } = parseArgs({ args, options: REPORT_FLAGS, allowPositionals: true });
  if (values.help) return 'help';
  if (values.version) return 'version';
  throw new Error('Expected: prefixbreak report LOG');
}

function generalHelp(): string {
  const list = [...COMMANDS].map(([name, { summary }]) => `  ${name.padEnd(10)} ${summary}`);
  return [report.usage, '', 'Commands, each with its own --help:', '', ...list].join('\n');
}
