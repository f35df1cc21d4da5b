import { isAbsolute, relative } from 'node:path';
import { printable } from '../present/visible-text';
import * as counted from '../present/words/counts';
import { whyNoRequests } from '../present/words/faults';
import { findingWords } from '../present/words/findings';
import { healthSentence } from '../present/words/health';
import { headlinesOf } from '../present/words/headlines';
import { noticesOf } from '../present/words/notices';
import { PriceList } from '../providers/rates';
import type { Recorder, RequestCounts } from '../recorder/types';
import { readLog } from '../session/log';
import { fileFailure } from './command';

const TOP_FINDINGS = 3;

function shownPath(path: string): string {
  const near = relative(process.cwd(), path);
  return printable(near.startsWith('..') || isAbsolute(near) ? path : near);
}

/** The clients that take their address from a file of their own. */
function fileSettings(anthropic: string, openai: string): string[] {
  return [
    '  OpenClaw, in ~/.openclaw/openclaw.json:',
    `    {"models": {"providers": {"anthropic": {"baseUrl": "${anthropic}", "models": []}}}}`,
    '  Codex, at the top of ~/.codex/config.toml:',
    `    openai_base_url = "${openai}"`,
    '  opencode, in opencode.json:',
    `    {"provider": {"anthropic": {"options": {"baseURL": "${anthropic}/v1"}}}}`,
    '  pi, in ~/.pi/agent/models.json:',
    `    {"providers": {"anthropic": {"baseUrl": "${anthropic}"}}}`,
  ];
}

export function clientSettings({ address, routes, logPath }: Recorder): string {
  return [
    `Recording at ${address}`,
    `Log: ${shownPath(logPath)}`,
    '',
    'For the SDKs, Claude Code and Gemini CLI, set:',
    ...Object.values(routes).map(({ variable, address }) => `  ${variable}=${address}`),
    '',
    'For clients with settings of their own:',
    ...fileSettings(routes.anthropic.address, routes.openai.address),
    '',
    'Requests, with their keys, go on to:',
    ...Object.entries(routes).map(([provider, { upstream }]) => `  ${`/${provider}`.padEnd(10)}  ${upstream}`),
    '',
    'Press Ctrl+C to stop. Then take the address out of the client again.',
  ].join('\n');
}

export function nothingRecorded({ address, routes }: Recorder, { received }: RequestCounts): string {
  const variables = Object.values(routes).map(({ variable }) => variable);
  const { port } = new URL(address);
  return [
    received === 0
      ? 'Nothing was recorded: no request came through.'
      : `Nothing was recorded: ${counted.requests(received)} came through, but no prompt.`,
    `The client has to take its address from one of ${variables.join(', ')}.`,
    `If it has an address in its code or settings, record with --port ${port}, and change that address:`,
    ...fileSettings(routes.anthropic.address, routes.openai.address),
  ].join('\n');
}

export function recordingSummary(logPath: string, { recorded, missed }: RequestCounts): string {
  const path = shownPath(logPath);
  const gap = missed > 0 ? [`The recording is incomplete: it lacks ${counted.requests(missed)}.`] : [];
  if (recorded === 0) return ['Nothing was recorded.', ...gap].join(' ');
  return [
    ...gap,
    ...findingLines(logPath, missed === 0),
    `Log: ${path}`,
    `For every request: prefixbreak report ${/^[\w./\\:-]+$/.test(path) ? path : `"${path}"`}`,
  ].join('\n');
}

function findingLines(logPath: string, isComplete: boolean): string[] {
  let reading;
  try {
    reading = readLog(logPath).reading(new PriceList({}), false);
  } catch (error) {
    // The exit status stays the command's own.
    return [fileFailure(logPath, error).message ?? ''];
  }
  const reason = whyNoRequests(reading);
  if (reason) return [reason];

  const { problemCount } = reading;
  const findings = reading.findings.filter((finding) => !finding.isMinor);
  return [
    headlinesOf(reading)
      .map(({ figure, label }) => `${figure} ${label}`)
      .join('   '),
    ...noticesOf(reading),
    // A recording that lacks some calls proves no health.
    ...(isComplete || findings.length > 0 ? [healthSentence(reading)] : []),
    ...findings.slice(0, TOP_FINDINGS).flatMap((finding) => {
      const { loss, summary, advice } = findingWords(finding, reading);
      return [`  ${loss}  ${finding.requests.length}×  ${summary}`, `    ${advice}`];
    }),
    ...(findings.length > TOP_FINDINGS ? [`  …and ${findings.length - TOP_FINDINGS} more.`] : []),
    ...(problemCount > 0 ? [counted.badLines(problemCount)] : []),
  ];
}
