import { asCount, asTime } from '../log/fields';
import { asString, dig } from '../log/json';
import { type Format, lineByLine } from './exchange';
import { isCapture, readCapture } from './http-capture';

export const claudeTap: Format = {
  name: 'claude-tap',
  recognises: (record) => isCapture(record, 'path'),
  open: lineByLine((record, span) => {
    const end = asTime(record.timestamp);
    const start = end === undefined ? undefined : Math.max(0, end - (asCount(record.duration_ms) ?? 0));
    return readCapture(record, span, { url: asString(dig(record.request, 'path')), time: start });
  }),
};
