import { parseArgs } from 'node:util';
import { isProvider, PROVIDERS } from '../recorder/providers';
import type { Command } from './command';
import type { RecordOptions } from './record-run';

const USAGE = `Usage: prefixbreak record [options] [--] [COMMAND...]

Runs the command with ANTHROPIC_BASE_URL, OPENAI_BASE_URL and
GOOGLE_GEMINI_BASE_URL pointing at a recorder on this machine, which passes
each request on and logs it. With no command, prints what to set in a client,
and records until stopped.

  --out FILE                Add to this log. Default: a new one in .prefixbreak/
  --upstream PROVIDER=URL   Send the calls for anthropic, openai, gemini or
                            azure here. May be repeated. Default: where its
                            variable pointed, else the provider, which gets
                            only its own keys and models
  --upstream URL            Send all other traffic here
  --port N                  Listen on this port. Default: any free one
  -h, --help                Print this help

Example:
  prefixbreak record --out run.jsonl -- python agent.py

Exit status: the command's own; 127 if it was not found; 2 if the recorder
could not start.`;

export const record: Command<RecordOptions> = {
  summary: "Run an agent and log its requests to the model's API",
  usage: USAGE,
  parse: parseOptions,
  // Loaded on demand, so that other commands do not wait for the modules that start a process.
  run: async (options) => (await import('./record-run')).runRecording(options),
};

const FLAGS = {
  out: { type: 'string' },
  upstream: { type: 'string', multiple: true },
  port: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
} as const;

function parseOptions(args: string[]): RecordOptions | 'help' {
  // The command starts after `--` or at the first word that is no option, since PowerShell drops `--`.
  const { tokens } = parseArgs({ args, options: FLAGS, strict: false, tokens: true });
  const first = tokens.find(({ kind }) => kind !== 'option');
  const end = first?.index ?? args.length;
  const { values } = parseArgs({ args: args.slice(0, end), options: FLAGS });
  if (values.help) return 'help';
  const { out, upstream = [], port } = values;
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) <= 65535))
    throw new Error('--port takes a number up to 65535.');
  const command = args.slice(first?.kind === 'option-terminator' ? end + 1 : end);
  return { out, ...parseUpstreams(upstream), port: port === undefined ? undefined : Number(port), command };
}

function parseUpstreams(values: string[]): Pick<RecordOptions, 'upstream' | 'upstreamOf'> {
  const upstreamOf: RecordOptions['upstreamOf'] = {};
  let upstream;
  for (const value of values) {
    const [, name, address] = /^([\w-]+)=(.*)$/s.exec(value) ?? [];
    if (name === undefined) upstream = value;
    else if (isProvider(name)) upstreamOf[name] = address;
    else throw new Error(`--upstream PROVIDER=URL takes one of ${Object.keys(PROVIDERS).join(', ')}.`);
  }
  return { upstream, upstreamOf };
}
