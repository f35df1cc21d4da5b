import { asTime } from '../log/fields';
import { asString, dig } from '../log/json';
import { type Format, lineByLine } from './exchange';
import { isCapture, readCapture } from './http-capture';

export const claudeTrace: Format = {
  name: 'claude-trace',
  recognises: (record) => isCapture(record, 'url'),
  open: lineByLine((record, span) =>
    readCapture(record, span, {
      url: asString(dig(record.request, 'url')),
      time: asTime(dig(record.request, 'timestamp')) ?? asTime(record.timestamp),
    }),
  ),
};
