import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import type { Usage } from '../../apis/outcome';
import { id, lenient, text, time } from '../../log/fields';
import type { JsonObject } from '../../log/json';
import { groupBy } from '../../log/maps';
import type { RecordFile } from '../../log/record-file';
import type { Exchange } from '../exchange';
import { Companion, pairByTime } from './companion';
import { toUsage, usageFields } from './usage';

// Only these fields are read: `options` can also hold the API key.
const TraceLine = z.object({
  stage: z.enum(['cache:state', 'cache:result']),
  runId: id,
  ts: time,
  options: z.object({
    // A line without it sums a whole run.
    requestIndex: z.number(),
    ...usageFields,
    snapshot: lenient(z.object({ toolDigest: text, systemPromptDigest: text, systemPromptSuffixDigest: text })),
  }),
});

interface Row {
  stage: string;
  runId: string | undefined;
  time: number;
  usage: Usage | undefined;
  digests: Exchange['digests'];
}

function toRow(record: JsonObject): Row | undefined {
  const line = TraceLine.safeParse(record).data;
  if (!line) return undefined;
  const { toolDigest, systemPromptDigest, systemPromptSuffixDigest = '' } = line.options.snapshot ?? {};
  return {
    stage: line.stage,
    runId: line.runId,
    time: line.ts ?? 0,
    usage: toUsage(line.options, 'joined'),
    digests: { tools: toolDigest, system: systemPromptDigest && systemPromptDigest + systemPromptSuffixDigest },
  };
}

export type Traced = Pick<Exchange, 'usage' | 'failed' | 'digests' | 'id'>;

/** Usage and digests per request from `cache-trace.jsonl`, which OpenClaw has from 2026.9. */
export class CacheTrace extends Companion<Row> {
  constructor(log: RecordFile) {
    super(
      log.source.beside((path) => join(dirname(path), 'cache-trace.jsonl')),
      '"cache:',
      toRow,
    );
  }

  *outcomes(requests: readonly Exchange[]): Generator<[Exchange, Traced]> {
    const rowsByRun = groupBy(this.rows, (row) => row.runId);
    for (const [runId, run] of groupBy(requests, (request) => request.turnId)) {
      const times = run.map((request) => request.time ?? 0);
      // The nth line belongs to the nth request, unless one of the files lacks part of the run.
      const paired = (stage: string, side: Parameters<typeof pairByTime>[2]): (Row | undefined)[] => {
        const rows = rowsByRun.get(runId)?.filter((row) => row.stage === stage) ?? [];
        return rows.length === run.length ? rows : pairByTime(times, rows, side);
      };
      const states = paired('cache:state', 'last-before');
      const results = paired('cache:result', 'first-after');
      for (const [index, request] of run.entries()) {
        const result = results[index];
        yield [request, { digests: states[index]?.digests, usage: result?.usage, failed: result && !result.usage }];
      }
    }
  }
}
