import { parseArgs } from 'node:util';
import type { Command } from './command';
import type { RecordOptions } from './record-run';

const USAGE = `Usage: prefixbreak record [options] [-- COMMAND...]

Runs the command with ANTHROPIC_BASE_URL, OPENAI_BASE_URL and GOOGLE_GEMINI_BASE_URL pointing at a
recorder on this machine, which passes each request on and logs it. With no command, prints what to
set in a client, and records until stopped.

  --out FILE       Add to this log. The default is a new file in .prefixbreak/
  --upstream URL   Send all traffic here. The default is where each variable pointed, else its provider
  --port N         Listen on this port. The default is any free one
  -h, --help       Print this help

Exit status: the command's own; 127 if it was not found; 2 if the recorder could not start.`;

export const record: Command<RecordOptions> = {
  summary: "Run an agent and log its requests to the model's API",
  usage: USAGE,
  parse: parseOptions,
  // Loaded on demand, so that other commands do not wait for the modules that start a process.
  run: async (options) => (await import('./record-run')).runRecording(options),
};

function parseOptions(args: string[]): RecordOptions | 'help' {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const flags = {
    out: { type: 'string' },
    upstream: { type: 'string' },
    port: { type: 'string' },
    help: { type: 'boolean', short: 'h' },
  } as const;
  const own = { args: args.slice(0, end), options: flags };
  // Looked for first, as the command's own flags would otherwise be reported as unknown.
  const [first] = parseArgs({ ...own, strict: false, tokens: true }).tokens.filter(
    (token) => token.kind !== 'option' || !(token.name in flags),
  );
  if (first?.kind === 'positional') throw new Error('Put -- before the command: prefixbreak record -- python agent.py');
  const { values } = parseArgs(own);
  if (values.help) return 'help';
  const { out, upstream, port } = values;
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) <= 65535))
    throw new Error('--port takes a number up to 65535.');
  return { out, upstream, port: port === undefined ? undefined : Number(port), command: args.slice(end + 1) };
}
