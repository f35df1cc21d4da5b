import * as z from 'zod/mini';
import { dig } from '../log/json';
import { type Format, lineByLine } from './exchange';
import { time } from './fields';
import { readCapture } from './http-capture';

const Envelope = z.object({ timestamp: time, request: z.object({ url: z.string(), timestamp: time }) });

export const claudeTrace: Format = {
  name: 'claude-trace',
  recognises: (record) => typeof dig(record, 'request', 'url') === 'string',
  open: lineByLine((record, span, file) => {
    const { request, timestamp } = Envelope.parse(record);
    return readCapture(record, span, file, { url: request.url, time: request.timestamp ?? timestamp });
  }),
};
