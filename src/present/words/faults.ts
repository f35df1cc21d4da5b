import { t } from '@vscode/l10n';
import type { Skipped } from '../../assessment/overview';
import { MAX_REQUESTS, MAX_REQUESTS_IN_OVERVIEW } from '../../log/capacity';
import {
  fileFaultOf,
  type FileFaultReason,
  type LineFaultReason,
  MAX_DEPTH,
  MAX_LINE_BYTES,
  MAX_OTHER_LINES,
  MAX_UNPACKED,
  namesTheFile,
  type Problem,
} from '../../log/faults';
import { type Emptiness, emptinessOf, type Reading } from '../../reading/reading';
import { count } from '../figures';
import { quoted } from '../visible-text';

const claudeTapIsNotRead = (): string =>
  t(
    'claude-tap’s store and its `.ctap.json` are not read. Export the session as JSONL from its dashboard, and open that.',
  );

const LINE_FAULTS: Record<LineFaultReason, () => string> = {
  'too-long': () => t('The line is over {0} MiB, which no API request is.', MAX_LINE_BYTES / 2 ** 20),
  'too-deep': () => t('The JSON is nested deeper than {0} levels.', MAX_DEPTH),
  'cut-off': () => t('The line is cut off: its JSON never closes.'),
  'ends-early': () => t('The file is cut off here, before its end.'),
  garbled: () => t('The line is not valid JSON.'),
  'not-a-record': () => t('The line is not a JSON object: stray text, or the end of a cut record.'),
  'damaged-body': () => t('The body of this call is damaged. Record it again.'),
  'no-request': () => t('The record holds no request body with `messages`, `input` or `contents`.'),
  'other-file': () => t('A file that belongs to this line could not be read.'),
  'python-repr': () =>
    t('The line is a Python dict as `print` writes it, which is not JSON. Log `json.dumps(record)`.'),
  'docker-piece': () =>
    t('Docker has cut this line into pieces. Save the log with `docker logs CONTAINER > log.jsonl`, which joins them.'),
  'langchain-messages': () =>
    t(
      'The messages are LangChain’s own objects, and not what was sent to the API. Record the agent with `prefixbreak record`.',
    ),
  'foreign-messages': () =>
    t(
      'The messages are a library’s own objects, and not what was sent to the API. Record the agent with `prefixbreak record`.',
    ),
  'openclaw-cache-trace': () =>
    t(
      "This is OpenClaw's cache trace. Open the payload log, `anthropic-payload.jsonl` in the same folder; `OPENCLAW_ANTHROPIC_PAYLOAD_LOG=1` turns it on.",
    ),
  'copilot-logging-off': () =>
    t(
      'Copilot Chat logged no requests here. Turn on the setting `github.copilot.chat.agentDebugLog.fileLogging.enabled`, reload the window, and chat again.',
    ),
  'copilot-export': () =>
    t(
      'This is an export of Copilot’s Chat Debug view, which is not read. Turn on the setting `github.copilot.chat.agentDebugLog.fileLogging.enabled`, and open the log that it writes.',
    ),
  'claude-tap-export': claudeTapIsNotRead,
  'spans-without-calls': () =>
    t(
      'These are spans of a trace, but none is a model call. Turn on your framework’s or your SDK’s instrumentation for OpenTelemetry, or record the agent with `prefixbreak record`.',
    ),
  'cassette-without-calls': () =>
    t(
      'This is a cassette with no call to an API that is read: Messages, Chat Completions, Responses, Gemini or Converse. Open one of a test that calls such an API.',
    ),
  cline: () =>
    t(
      'This is a task of Cline’s, which is not read. Start `prefixbreak record`, and set Cline’s base URL to the address that it prints.',
    ),
};

export const FILE_FAULTS: Record<FileFaultReason, () => string> = {
  missing: () => t('The file does not exist, or has been deleted. Check its path.'),
  folder: () =>
    t(
      'This is a folder with no cassettes. Open one of the `.jsonl` logs in it. Claude Code’s raw bodies need the `index.jsonl` that its newer versions write.',
    ),
  forbidden: () => t('You have no permission to read this file. Get read access, or open a copy.'),
  'not-a-file': () =>
    t('This is a device, or a pipe, which the editor cannot follow. Save its output to a file first.'),
  empty: () => t('The file is empty. Check that logging is on, and let the agent send a request.'),
  'unpacks-too-large': () =>
    t(
      'The file unpacks to over {0} GB, or to over {1} times its size. Unpack the part that you need, and open that.',
      MAX_UNPACKED.bytes / 1e9,
      MAX_UNPACKED.ratio,
    ),
  'too-many-other-lines': () =>
    t(
      'Over {0} lines of this file are no request. Keep only the lines with requests, for example with `grep`.',
      count(MAX_OTHER_LINES.atFirst),
    ),
  'too-many-requests': () =>
    t(
      'This log is too long: about {0} requests fit in memory here. Take a sample of lines in a row, as with `tail -n {1} LOG > sample.jsonl`. Of a folder or a store, open one log or one session (`FILE#SESSION`).',
      count(MAX_REQUESTS),
      MAX_REQUESTS / 5,
    ),
  'overview-full': () =>
    t(
      'An overview holds {0} requests here, and newer logs have filled it. Choose a shorter period, or fewer logs.',
      count(MAX_REQUESTS_IN_OVERVIEW),
    ),
  'out-of-memory': () =>
    t(
      'There is not enough memory to read this much. Take a sample of lines in a row, as with `tail -n 1000 LOG > sample.jsonl`, or use the command line with `NODE_OPTIONS=--max-old-space-size=8192`.',
    ),
  'outside-folder': () =>
    t('The file lies outside the log’s folder. Copy it into that folder, and change its path in the log.'),
  'beside-pipe': () => t('A pipe has no files beside it. Give the log’s path.'),
  'cut-or-garbled': () => t('The file is cut off or garbled. Get a new copy.'),
  'yaml-too-large': () =>
    t('The YAML is over {0} MiB. Split it into a folder of smaller cassettes.', MAX_LINE_BYTES / 2 ** 20),
  archive: () => t('The file is an archive, or is compressed in another way than with gzip or zstd. Unpack it first.'),
  'damaged-zstd': () => t('The compressed data is damaged. Get a new copy, or save what is left with `zstd -dc`.'),
  store: () =>
    t('This is a SQLite store, which is read only as a file. Give its path, and unpack it if it is compressed.'),
  'needs-node-22': () =>
    t('This is a SQLite store, which needs Node 22. Use Node 22.13 or later, or VS Code 1.101 or later.'),
  'damaged-store': () => t('The SQLite store is damaged. Restore it from a backup, or let its agent repair it.'),
  'newer-store': () =>
    t('The store’s tables are not laid out as expected: a newer agent may have written it. Update Prefixbreak.'),
  'unknown-store': () =>
    t(
      'This SQLite file has neither OpenClaw’s tables nor opencode’s. If it is one of theirs, update Prefixbreak. Otherwise record the agent with `prefixbreak record`.',
    ),
  'claude-tap-store': claudeTapIsNotRead,
  'archived-session': () =>
    t('OpenClaw has moved this session to cold storage, which is not read. Its requests are left out.'),
  'damaged-gzip': () => t('The compressed data is damaged. Get a new copy, or save what is left with `gunzip -c`.'),
  'no-room': () =>
    t(
      'This log is read through a temporary copy, which could not be written. Make room in the temporary folder, or point `TMPDIR` (on Windows, `TEMP`) at another.',
    ),
  locked: () => t('Another program has locked the file. It can be read as soon as that program lets go.'),
  changed: () => t('The log was truncated or replaced while it was being read. Open it again.'),
};

export function problemSentence({ reason, file }: Problem): string {
  if (file?.fault) return t('{0} could not be read. {1}', quoted(file.name), FILE_FAULTS[file.fault]());
  return file ? t('In {0}: {1}', quoted(file.name), LINE_FAULTS[reason]()) : LINE_FAULTS[reason]();
}

/** Why there is nothing to report, or undefined if there is something. */
export function whyNoRequests(reading: Reading): string | undefined {
  const emptiness = emptinessOf(reading);
  return emptiness && emptinessSentence(emptiness);
}

export function emptinessSentence(emptiness: Emptiness): string {
  const expected = t(
    'Expected one JSON object a line, from `prefixbreak record`, from an agent such as Claude Code, or holding a request body with `messages`, `input` or `contents`.',
  );
  switch (emptiness.kind) {
    case 'file':
      return FILE_FAULTS[emptiness.fault]();
    case 'half-written':
      return t('No whole request yet: the last line is still being written. It will show as soon as it is complete.');
    case 'no-model-calls':
      return `${t('The log has records, but no model request among them.')} ${expected}`;
    case 'bad-lines': {
      const { line, reason } = emptiness.problem;
      const fault = problemSentence(emptiness.problem);
      return namesTheFile(reason) ? fault : `${t('No requests found. Line {0}: {1}', line, fault)} ${expected}`;
    }
  }
}

/** For a worker that ended with an error. Its message could quote the log, so `stopped` gets only its kind. */
export function whyWorkerStopped(error: unknown, stopped: (kind: string) => string): string {
  const { code, name } = error as NodeJS.ErrnoException;
  return fileFaultOf(error) === 'out-of-memory' ? FILE_FAULTS['out-of-memory']() : stopped(code ?? name);
}

export function whySkipped(why: Skipped['why']): string {
  return why.kind === 'crashed'
    ? t('The worker that reads this log has stopped ({0}). The log itself is untouched.', why.code)
    : emptinessSentence(why);
}
