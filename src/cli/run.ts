import { existsSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { version } from '../../package.json';
import { PLAIN, type Screen } from '../present/reports/screen';
import { printable } from '../present/visible-text';
import type { Command, Result } from './command';
import { fitted } from './screen';

/** In the order of the help. Each is loaded only when it is run, so that the others cost no start-up time. */
const COMMANDS = new Map<string, () => Promise<Command<unknown>>>([
  ['report', async () => (await import('./report')).report],
  ['overview', async () => (await import('./overview')).overview],
  ['check', async () => (await import('./check')).check],
  ['compare', async () => (await import('./compare')).compare],
  ['preview', async () => (await import('./preview')).preview],
  ['record', async () => (await import('./record')).record],
  ['redact', async () => (await import('./redact')).redact],
]);

const v8FlagsFor = ({ heapGrowthPercent = 40 }: Command<unknown>): string[] => [
  // By default the heap grows to four times what is in use.
  `--heap-growing-percent=${heapGrowthPercent}`,
  // V8 would guess which objects live long. Its wrong guesses keep the text of old requests alive.
  '--no-allocation-site-pretenuring',
];

const VERSION: Result = { status: 0, output: version };

export async function run([name = '', ...args]: string[], screen: Screen = PLAIN): Promise<Result> {
  if (name === '--version') return VERSION;
  if (['help', '--help', '-h'].includes(name))
    return args[0] && !args[0].startsWith('-') && args[0] !== 'help'
      ? run([args[0], '--help'], screen)
      : { status: 0, output: await fitted(await generalHelp(), screen) };
  if (name === '') return { status: 2, message: `Expected a command.\n\n${await generalHelp()}` };
  const command = await COMMANDS.get(name)?.();
  if (!command) return { status: 2, message: `${await noSuchCommand(name)}\nSee prefixbreak --help.` };
  // This comes after the command has loaded, because Node's own modules load more slowly once a flag is set.
  setFlagsFromString(v8FlagsFor(command).join(' '));
  let options;
  try {
    options = command.parse(args);
  } catch (error) {
    return { status: 2, message: `${argumentFault(error as Error)}\nSee prefixbreak ${name} --help.` };
  }
  if (options === 'version') return VERSION;
  return options === 'help' ? { status: 0, output: await fitted(command.usage, screen) } : command.run(options, screen);
}

function argumentFault({ message, code }: NodeJS.ErrnoException): string {
  // Node goes on to explain how to name a file that starts with a dash.
  return printable(code === 'ERR_PARSE_ARGS_UNKNOWN_OPTION' ? message.replace(/(?<=\.) To specify.*/s, '') : message);
}

async function noSuchCommand(name: string): Promise<string> {
  const names = [...COMMANDS.keys()];
  const { closestMatch } = await import('leven');
  const meant =
    closestMatch(name, [...names, 'help', '--help', '--version'], { maxDistance: 2 }) ??
    (existsSync(name) ? `report ${name}` : undefined);
  if (!meant && name.startsWith('-')) return 'Options go after the command, as in: prefixbreak report LOG --json';
  const hint = meant ? `Did you mean: prefixbreak ${meant}` : `The commands are ${names.join(', ')}.`;
  return printable(`There is no command "${name}". ${hint}`);
}

async function generalHelp(): Promise<string> {
  const commands = [];
  for (const [name, load] of COMMANDS) commands.push(`  ${name.padEnd(10)} ${(await load()).summary}`);
  return `Usage: prefixbreak COMMAND [options]

${commands.join('\n')}

Finds where an LLM agent's prompt cache broke, and what to change. Start with:
  prefixbreak overview                    If you use Claude Code or Codex
  prefixbreak record -- python agent.py   If you wrote the agent

  prefixbreak help COMMAND                Its options, and an example
  prefixbreak --version`;
}
