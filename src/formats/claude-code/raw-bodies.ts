import { statSync } from 'node:fs';
import { join } from 'node:path';
import { messagesApi } from '../../apis/messages';
import { MAX_LINE_BYTES } from '../../log/faults';
import type { Records, Span } from '../../log/record-source';
import { bytesOf } from '../../log/records-in-range';
import { HOUR } from '../../util/durations';
import { asTime } from '../../util/fields';
import { asArray, asString, dig, type JsonObject } from '../../util/json';
import { CallsBeside, fromFileNamedIn, jsonIn, objectInFile } from '../beside';
import type { Description } from '../description';
import type { ExchangeWithBody, Format, Reader } from '../exchange';
import { folderOf, type Producer, type Surroundings } from '../producer';

const INDEX = 'index.jsonl';
const VARIABLE = 'OTEL_LOG_RAW_API_BODIES';

/** The index lists each call that was answered. All sessions share it. */
class IndexReader extends CallsBeside implements Reader {
  constructor(private readonly records: Records) {
    super(messagesApi);
  }

  read(row: JsonObject, span: Span): ExchangeWithBody {
    const { request_file: requestName, response_file: responseName } = row;
    const halves = {
      body: () => fromFileNamedIn(this.records, requestName, objectInFile),
      response: () => fromFileNamedIn(this.records, responseName, objectInFile),
    };
    const fetched = halves.body();
    const body = fetched.value;
    const written = fromFileNamedIn(this.records, requestName, (path) => statSync(path).mtimeMs).value;
    const listed = {
      span,
      id: asString(row.message_id),
      time: startOf(asTime(row.timestamp), written),
      model: asString(body?.model ?? row.model),
      sessionId: asString(row.session_id),
      betas: body && asArray(body.betas).map(asString).sort().join(),
    };
    return this.add(listed, halves, fetched);
  }

  describe(): Description {
    return { agent: rawBodies.name, title: undefined, project: undefined };
  }
}

/** A row has the time of the answer. The request's file was written at the start, unless it has been copied since. */
function startOf(end: number | undefined, written: number | undefined): number | undefined {
  return written && end && written <= end && written > end - HOUR ? Math.floor(written) : end;
}

const rawBodies: Format = {
  name: 'Claude Code raw bodies',
  writesMessagesOnce: true,
  recognises: (record) => 'request_file' in record && 'response_file' in record,
  open: (records) => new IndexReader(records),
};

function usualLogs(where: Surroundings): string[] {
  const settings = jsonIn(
    bytesOf(join(folderOf(where, 'CLAUDE_CONFIG_DIR', '.claude'), 'settings.json'), 0, MAX_LINE_BYTES),
  );
  return [where.env[VARIABLE], asString(dig(settings, 'env', VARIABLE))].flatMap((value) =>
    value?.startsWith('file:') ? join(value.slice('file:'.length), INDEX) : [],
  );
}

export const rawBodiesProducer: Producer = { name: rawBodies.name, formats: [rawBodies], indexName: INDEX, usualLogs };
