import * as z from 'zod/mini';
import { type Format, lineByLine } from './exchange';
import { time } from '../log/fields';
import { isCapture, readCapture } from './http-capture';

const Envelope = z.object({ timestamp: time, request: z.object({ url: z.string(), timestamp: time }) });

export const claudeTrace: Format = {
  name: 'claude-trace',
  recognises: (record) => isCapture(record, 'url'),
  open: lineByLine((record, span) => {
    const { request, timestamp } = Envelope.parse(record);
    return readCapture(record, span, { url: request.url, time: request.timestamp ?? timestamp });
  }),
};
