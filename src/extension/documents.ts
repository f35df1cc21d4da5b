import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { tryParse } from '../log/json';
import { DocumentSpec, type NamedSpec, type ShownDocument } from '../session/document-spec';
import { LogWorker } from './log-worker';

export const SCHEME = 'prefixbreak';

/** The ending picks the language, and with it the settings that make every difference show. */
export function uriOf({ name, spec }: NamedSpec): vscode.Uri {
  const ending = spec.form === 'json' ? 'json' : 'prefixbreak';
  return vscode.Uri.from({ scheme: SCHEME, path: `/${name}.${ending}`, query: JSON.stringify(spec) });
}

export function specOf(uri: vscode.Uri | undefined): DocumentSpec | undefined {
  return uri?.scheme === SCHEME ? DocumentSpec.safeParse(tryParse(uri.query)).data : undefined;
}

/** The address of our document in a tab. For a diff, that of its right side. */
export function documentIn({ input }: vscode.Tab): vscode.Uri | undefined {
  const uri =
    input instanceof vscode.TabInputTextDiff
      ? input.modified
      : input instanceof vscode.TabInputText
        ? input.uri
        : undefined;
  return uri?.scheme === SCHEME ? uri : undefined;
}

/** The text behind our addresses. It needs no open log, so a diff comes back after a reload. */
export class Documents {
  private readonly shown = new Map<string, ShownDocument>();

  async textOf(uri: vscode.Uri): Promise<string> {
    const document = await this.make(specOf(uri));
    if (!document) return t('The log no longer holds this request: it has been truncated, replaced or deleted.');
    this.shown.set(uri.toString(), document);
    return document.text;
  }

  get(uri: vscode.Uri): ShownDocument | undefined {
    return this.shown.get(uri.toString());
  }

  markIn(document: vscode.TextDocument): vscode.Range | undefined {
    const mark = this.get(document.uri)?.mark;
    return mark && new vscode.Range(document.positionAt(mark.start), document.positionAt(mark.end));
  }

  forget(uri: vscode.Uri): void {
    this.shown.delete(uri.toString());
  }

  private async make(spec: DocumentSpec | undefined): Promise<ShownDocument | undefined> {
    if (!spec) return undefined;
    const worker = LogWorker.hold(spec.log);
    try {
      // A long log can answer for its early requests while the rest is being read.
      const early = await worker.ask.document(spec);
      if (early) return early;
      await worker.whenRead();
      return await worker.ask.document(spec);
    } finally {
      worker.release();
    }
  }
}
