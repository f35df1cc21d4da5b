import * as z from 'zod/mini';
import { type Format, lineByLine } from './exchange';
import { count, time } from '../log/fields';
import { isCapture, readCapture } from './http-capture';

const Envelope = z.object({ timestamp: time, duration_ms: count, request: z.object({ path: z.string() }) });

export const claudeTap: Format = {
  name: 'claude-tap',
  recognises: (record) => isCapture(record, 'path'),
  open: lineByLine((record, span) => {
    const { timestamp: end, duration_ms = 0, request } = Envelope.parse(record);
    const start = end === undefined ? undefined : Math.max(0, end - duration_ms);
    return readCapture(record, span, { url: request.path, time: start });
  }),
};
