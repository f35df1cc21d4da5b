import { t } from '@vscode/l10n';
import { MAX_LINE_BYTES } from '../../log/faults';
import type { RecorderFault, RecorderWarning, UnreadableBody } from '../../log/recording-faults';
import { printable } from '../visible-text';

const UNREADABLE: Record<UnreadableBody, () => string> = {
  'too-large': () => t('It is over {0} MiB.', MAX_LINE_BYTES / 2 ** 20),
  'cannot-decompress': () => t('It could not be decompressed. For zstd, use Node 22.15 or later.'),
  'not-json': () => t('It is not a JSON object.'),
};

export function recorderFaultText(fault: RecorderFault): string {
  switch (fault.kind) {
    case 'bad-address':
      return t('{0} must be an address that starts with `http://` or `https://`.', fault.setting);
    case 'points-at-recorder':
      return t('{0} points at the recorder itself. Set it for the client only.', fault.setting);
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
    case 'dotenv-ignored':
      return t(
        '{0} in `.env` is not used while recording, so those requests and their keys go to {1}. Set the variable in the environment first.',
        warning.variable,
        warning.origin,
      );
    case 'request-not-logged':
      return `${t('A request went through, but is not in the recording.')} ${UNREADABLE[warning.why]()}`;
    case 'response-not-logged':
      return `${t('A response went through, but is not in the recording.')} ${UNREADABLE[warning.why]()}`;
  }
}
