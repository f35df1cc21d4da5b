import { asCount, asTime } from '../util/fields';
import { asArray, asString, dig, isObject, type Json } from '../util/json';
import { type Format, lineByLine } from './exchange';
import { isCapture, readCapture } from './http-capture';
import { inProjects, type Producer, type Wrapper } from './producer';

const claudeTap: Format = {
  name: 'claude-tap',
  recognises: (record) => isCapture(record, 'path'),
  open: lineByLine((record, span) => {
    const end = asTime(record.timestamp);
    const start = end === undefined ? undefined : Math.max(0, end - (asCount(record.duration_ms) ?? 0));
    return readCapture(record, span, { url: asString(dig(record.request, 'path')), time: start });
  }),
};

/** The server answers in turn, so its frames fall into one stream for each call. */
function streamsIn(frames: Json[]): Json[][] {
  const streams: Json[][] = [];
  let isOpen = false;
  for (const frame of frames) {
    const type = asString(dig(frame, 'type')) ?? '';
    if (!isOpen && (type === 'response.created' || type === 'error')) isOpen = streams.push([]) > 0;
    if (isOpen) streams.at(-1)?.push(frame);
    if (/^(response\.(completed|done|failed|incomplete)|error)$/.test(type)) isOpen = false;
  }
  return streams;
}

/** One record can hold all the calls on a WebSocket. Its `body` is then only a blend of their requests. */
const unwrap: Wrapper = ({ request, response, timestamp, duration_ms }) => {
  if (!isObject(request) || request.method !== 'WEBSOCKET') return undefined;
  const streams = streamsIn(asArray(dig(response, 'ws_events')));
  const bodies = asArray(request.ws_events).filter((frame) => dig(frame, 'type') === 'response.create');
  const count = Math.max(streams.length, bodies.length);
  if (count <= 1 && request.body) return undefined;
  return Array.from({ length: count }, (_, index) => {
    const start = dig(streams[index], 0, 'response', 'created_at');
    const record = {
      ...(start ? { timestamp: start } : { timestamp, duration_ms }),
      request: { path: request.path, headers: request.headers, body: bodies[index] },
      response: streams[index] ? { body: streams[index] } : null,
    };
    return { record };
  });
};

export const claudeTapProducer: Producer = {
  name: 'claude-tap',
  formats: [claudeTap],
  unwrap,
  ...inProjects('.traces', 1),
};
