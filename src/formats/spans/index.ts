import type { Format } from '../exchange';
import type { Producer } from '../producer';
import { SpanReader } from './reader';
import { isSpan } from './span';

export const spans: Format = { name: 'OpenTelemetry', recognises: isSpan, open: (records) => new SpanReader(records) };

export const spansProducer: Producer = {
  name: spans.name,
  formats: [spans],
  usualLogs: () => [],
  documentStart: /"(resourceSpans|spans|observations|traceId|trace_id|projectId)"\s*:/,
  envelopes: [{ start: /^\{\s*\n.*"spans"\s*:\s*\[/s, field: 'spans', isOnlyForSize: true }],
};
