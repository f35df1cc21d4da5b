import { isAbsolute, relative } from 'node:path';
import { printable } from '../present/visible-text';
import * as counted from '../present/words/counts';
import { DIRECT } from '../recorder/providers';
import type { Recorder, RequestCounts } from '../recorder/types';
import { withoutSecrets } from '../secrets/secrets';
import type { Result } from './command';

export type Message = Pick<Result, 'message' | 'verbatim'>;

export function shownPath(path: string): string {
  const near = relative(process.cwd(), path);
  return printable(near.startsWith('..') || isAbsolute(near) ? path : near);
}

/** The clients that take their address from a file of their own. */
function fileSettings({ address, routes }: Recorder): string[] {
  const [anthropic, openai] = [routes.anthropic.address, routes.openai.address];
  const direct = `${address}/${DIRECT}/anthropic`;
  return [
    '  OpenClaw, in ~/.openclaw/openclaw.json:',
    `    {"models": {"providers": {"anthropic": {"baseUrl": "${direct}", "models": []}}}}`,
    '  Codex, at the top of ~/.codex/config.toml:',
    `    openai_base_url = "${openai}"`,
    '  opencode, in opencode.json:',
    `    {"provider": {"anthropic": {"options": {"baseURL": "${anthropic}/v1"}}}}`,
    '  pi, in ~/.pi/agent/models.json:',
    `    {"providers": {"anthropic": {"baseUrl": "${direct}"}}}`,
  ];
}

export function clientSettings(recorder: Recorder): string {
  const { address, routes, environment, logPath } = recorder;
  return [
    `Recording at ${address}`,
    `Log: ${shownPath(logPath)}`,
    '',
    'For the SDKs, Claude Code and Gemini CLI, set:',
    ...Object.entries(environment).map(([variable, value]) => `  ${variable}=${withoutSecrets(value)}`),
    '',
    'For clients with settings of their own:',
    ...fileSettings(recorder),
    '',
    'Requests, with their keys, go on to:',
    ...Object.entries(routes).map(([provider, { upstream }]) => `  ${`/${provider}`.padEnd(16)}  ${upstream}`),
    'Those of OpenClaw, Codex and pi follow no variable: they go to --upstream, else to the provider.',
    '',
    'Press Ctrl+C to stop. Then take the address out of the client again.',
  ].join('\n');
}

export function nothingRecorded(recorder: Recorder, { received }: RequestCounts): Message {
  const { address, routes } = recorder;
  const variables = Object.values(routes).map(({ variable }) => variable);
  const { port } = new URL(address);
  const message = [
    received === 0
      ? 'Nothing was recorded: no request came through.'
      : `Nothing was recorded: ${counted.requests(received)} came through, but no prompt.`,
    `The client has to take its address from one of ${variables.join(', ')}.`,
    `If it has an address in its code or settings, record with --port ${port}, and change that address:`,
  ].join('\n');
  return { message, verbatim: fileSettings(recorder).join('\n') };
}
