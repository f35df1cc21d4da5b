import { parentPort, workerData } from 'node:worker_threads';
import { config } from '@vscode/l10n';
import { redactLog } from '../redaction';

export interface RedactionJob {
  log: string;
  out: string;
  translations: Record<string, string>;
}

const { log, out, translations } = workerData as RedactionJob;
config({ contents: translations });
void redactLog(log, out).then((outcome) => parentPort?.postMessage(outcome));
