import { t } from '@vscode/l10n';
import { MAX_LINE_BYTES } from '../../log/faults';
import type {
  NotRedirected,
  RecorderFault,
  RecorderWarning,
  UnreadableBody,
  Withheld,
} from '../../log/recording-faults';
import { printable } from '../visible-text';
import * as counted from './counts';

const UNREADABLE: Record<UnreadableBody, () => string> = {
  'too-large': () => t('It is over {0} MiB.', MAX_LINE_BYTES / 2 ** 20),
  'cannot-decompress': () => t('It could not be decompressed.'),
  'not-json': () => t('It is not a JSON object.'),
};

export function recorderFaultText(fault: RecorderFault): string {
  switch (fault.kind) {
    case 'bad-address':
      return t('{0} must be an address that starts with `http://` or `https://`.', fault.setting);
    case 'points-at-recorder':
      return t('{0} points at the recorder itself. Set it for the client only.', fault.setting);
    case 'unusable-proxy':
      return t(
        'The recorder cannot use the proxy in {0}. It needs one with an `http://` or `https://` address.',
        fault.setting,
      );
    case 'system-proxy-unknown':
      return t(
        'The system’s proxy could not be read. Set HTTPS_PROXY to it, or NO_PROXY to `*` if there is none. {0}',
        printable(fault.reason),
      );
    case 'cannot-listen':
      return t('The recorder cannot listen on port {0}: {1}', fault.port, printable(fault.reason));
    case 'cannot-create-log':
      return t('The recording cannot be created: {0}', printable(fault.reason));
  }
}

export function recorderWarningText(warning: RecorderWarning): string {
  switch (warning.kind) {
    case 'log-stopped':
      return t('Recording has stopped, and requests still go through. Writing failed: {0}', printable(warning.reason));
    case 'unreachable':
      return t('{0} could not be reached: {1}', warning.origin, printable(warning.reason));
    case 'unknown-provider':
      return t('A request was not passed on, because its address does not say which provider it is for.');
    case 'not-redirected':
      return `${t('{0} is left alone, so the calls that use it are not recorded.', warning.variable)} ${obstacleText(warning)}`;
    case 'withheld':
      return withheldText(warning);
    case 'log-restarted':
      return t('The log was deleted or moved, so it has been started again.');
    case 'unread-api':
      return t('Calls to {0} go through, but are not recorded: Prefixbreak does not read that API.', warning.api);
    case 'request-not-logged':
      return `${t('A request went through, but is not in the recording.')} ${UNREADABLE[warning.why]()}`;
    case 'response-not-logged':
      return `${t('A response went through, but is not in the recording.')} ${UNREADABLE[warning.why]()}`;
  }
}

const WITHHELD: Record<Withheld['why'], () => string> = {
  'no-key': () => t('A request was not passed on, because it has no key to show which host it is for.'),
  key: () => t('A request was not passed on, because its key may be for another host than the provider’s.'),
  model: () => t('A request was not passed on, because its model may be on another host than the provider’s.'),
};

export function withheldText({ provider, variable, why }: Withheld): string {
  const remedy = variable
    ? howToName(provider, 'URL', variable)
    : t('Name the host with `--upstream {0}=URL`.', provider);
  return `${WITHHELD[why]()} ${remedy}`;
}

function obstacleText({ obstacle }: NotRedirected): string {
  switch (obstacle.kind) {
    case 'file': {
      const why = t(
        '{0} is set in {1}, and a file may not choose who gets your keys.',
        obstacle.variable,
        printable(obstacle.path),
      );
      return `${why} ${howToName(obstacle.provider, printable(obstacle.address), obstacle.variable)}`;
    }
    case 'azure':
      return t(
        'It would replace Azure’s endpoint, whose calls are recorded. To record OpenAI’s as well, add `--upstream openai=https://api.openai.com/v1`.',
      );
    case 'alias':
      return t(
        'Some clients would prefer it to OPENAI_API_BASE, whose calls are recorded. To record both, export it yourself with the host that it should have, and record again.',
      );
    case 'claude-proxy':
      return t(
        'Claude Code would send them to a proxy unencrypted. Add 127.0.0.1 to NO_PROXY in {0}.',
        printable(obstacle.path),
      );
  }
}

function howToName(provider: string, address: string, variable: string): string {
  return t(
    'Name the host with `--upstream {0}={1}`, or set {2} in your own environment before you record.',
    provider,
    address,
    variable,
  );
}

/** One sentence for each API that was called and is not read. */
export function unreadSentences(unread: ReadonlyMap<string, number> = new Map()): string[] {
  return Array.from(unread, ([api, count]) =>
    t('{0} went to {1}, an API that Prefixbreak does not read.', counted.requests(count), api),
  );
}
