import type { IncomingMessage, ServerResponse } from 'node:http';
import { PassThrough } from 'node:stream';
import type { Dispatcher } from 'undici';
import { messageHeaders, upstreamHeaders, valuesOf } from './headers';
import type { Target } from './upstreams';

export interface Outcome {
  /** What the client was told, or null if it hung up first. */
  status: number | null;
  contentEncoding: string;
}

/** Sees a call go by, and cannot change it. */
export interface Watcher {
  responseChunk(chunk: Buffer): void;
  ended(outcome: Outcome): Promise<void>;
}

interface Forwarding {
  target: Target;
  dispatcher: Dispatcher;
  watcher: Watcher | undefined;
  onUnreachable(reason: string): void;
}

/** Passes one call on. It uses undici's lowest level, which neither decompresses, follows redirects nor buffers. */
export function forward(request: IncomingMessage, response: ServerResponse, forwarding: Forwarding): Promise<void> {
  const { target, dispatcher, watcher } = forwarding;
  const outcome: Outcome = { status: null, contentEncoding: '' };
  let hasEnded = false;
  let abortUpstream: (() => void) | undefined;

  return new Promise((resolve) => {
    const end = (): void => {
      hasEnded = true;
      resolve(watcher?.ended(outcome));
    };
    response.on('close', () => {
      if (hasEnded) return;
      end();
      abortUpstream?.();
    });

    const options = {
      origin: target.upstream.origin,
      path: target.query ? `${target.path}?${target.query}` : target.path,
      method: request.method as Dispatcher.HttpMethod,
      headers: upstreamHeaders(request.rawHeaders, target.upstream).flat(),
      body: bodyOf(request),
    };
    dispatcher.dispatch(options, {
      onConnect(abort) {
        abortUpstream = abort;
        if (hasEnded) abort();
      },
      onHeaders(status, raw, resume, statusText) {
        if (status < 200) return true;
        const headers = messageHeaders(raw.map((bytes) => bytes.toString('latin1')));
        response.sendDate = false;
        response.writeHead(status, statusText, headers.flat()).flushHeaders();
        response.on('drain', resume);
        outcome.status = status;
        outcome.contentEncoding = valuesOf(headers, 'content-encoding').join(',');
        return true;
      },
      onData(chunk) {
        watcher?.responseChunk(chunk);
        // False pauses the upstream until the client has caught up.
        return response.write(chunk);
      },
      onComplete() {
        // The line is written first, so that it is there when the client sees its stream end.
        end();
        response.end();
      },
      onError(error) {
        if (hasEnded) return;
        if (response.headersSent) {
          end();
          // The client gets what arrived, and then the same broken connection.
          response.socket?.destroySoon();
          return;
        }
        const reason = reasonOf(error);
        outcome.status = 502;
        end();
        forwarding.onUnreachable(reason);
        refuse(response, 502, `Prefixbreak could not reach ${target.upstream.origin}: ${reason}`);
      },
    });
  });
}

/** undici destroys the stream it is given when a call fails. Were that the request, the client would get no answer. */
function bodyOf(request: IncomingMessage): PassThrough | null {
  const hasBody = request.headers['content-length'] !== undefined || request.headers['transfer-encoding'] !== undefined;
  if (!hasBody) {
    request.resume();
    return null;
  }
  const body = request.pipe(new PassThrough());
  return body.on('close', () => request.unpipe(body).resume());
}

/** A host with several addresses fails with one error for each, and no message of its own. */
function reasonOf(error: Error): string {
  return error instanceof AggregateError ? (error.errors as Error[]).map(reasonOf).join('; ') : error.message;
}

/** The recorder's own answer, in a shape from which each provider's SDK shows the message. */
export function refuse(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ type: 'error', error: { type: 'api_error', code: status, message } }));
}
