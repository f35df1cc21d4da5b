import { t } from '@vscode/l10n';
import type { NoCopy } from '../../reading/copy';
import { printable } from '../visible-text';
import { FILE_FAULTS } from './faults';

export function noCopySentence(outcome: NoCopy, log: string, out: string): string {
  switch (outcome.kind) {
    case 'exists':
      return t('{0} already exists, and is never overwritten. Choose another name.', printable(out));
    case 'cannot-read':
      return `${printable(log)}: ${FILE_FAULTS[outcome.fault]()}`;
    case 'cannot-write':
      return t(
        '{0} could not be written ({1}). Check that its folder exists, is writable and has room.',
        printable(out),
        printable(outcome.code),
      );
    case 'no-requests':
      return `${printable(log)}: ${outcome.reason}`;
  }
}
