import { parentPort, workerData } from 'node:worker_threads';
import { speakAsEditor } from '../present/editor/editor-words';
import { redactionSentences } from '../present/words/redaction';
import { rewritingSentences } from '../present/words/rewritten-log';
import type { CustomPrices } from '../providers/custom-prices';
import { redactLog } from '../redaction';
import { rewriteLog } from '../rewritten-log';

export interface ExportJob {
  kind: 'redacted' | 'rewritten';
  log: string;
  out: string;
  prices: CustomPrices;
  translations: Record<string, string>;
}

export interface ExportResult {
  isDone: boolean;
  sentences: string[];
}

async function resultOf({ kind, log, out, prices }: ExportJob): Promise<ExportResult> {
  if (kind === 'redacted') {
    const outcome = await redactLog(log, out);
    return { isDone: outcome.kind === 'done', sentences: redactionSentences(outcome, log, out) };
  }
  const outcome = await rewriteLog(log, out, { prices });
  return { isDone: outcome.kind === 'done', sentences: rewritingSentences(outcome, log, out) };
}

const job = workerData as ExportJob;
speakAsEditor(job.translations);
void resultOf(job).then((result) => parentPort?.postMessage(result));
