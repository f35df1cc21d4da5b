import type { IncomingMessage, ServerResponse } from 'node:http';
import { PassThrough } from 'node:stream';
import type { Dispatcher } from 'undici';
import type { Destination } from './destination';
import { messageHeaders, upstreamHeaders, valuesOf } from './headers';

export interface ResponseHead {
  /** What the client was told, or null if it hung up first. */
  status: number | null;
  contentEncoding: string;
}

/** Sees a call go by, and cannot change it. */
export interface Watcher {
  responseChunk(chunk: Buffer): void;
  /** Not called if the client broke off its request: no model saw that. */
  ended(head: ResponseHead): void;
}

interface Forwarding {
  destination: Destination;
  dispatcher: Dispatcher;
  /** The request's body, if it has been read already. */
  held: Buffer | undefined;
  watcher: Watcher | undefined;
  onUnreachable(reason: string): void;
}

/** Passes one call on. It uses undici's lowest level, which neither decompresses, follows redirects nor buffers. */
export function forward(request: IncomingMessage, response: ServerResponse, forwarding: Forwarding): Promise<void> {
  const { destination, dispatcher, watcher } = forwarding;
  const head: ResponseHead = { status: null, contentEncoding: '' };
  const body = forwarding.held ?? bodyOf(request);
  let hasEnded = false;
  let abortUpstream: (() => void) | undefined;

  return new Promise((resolve) => {
    const end = (): void => {
      hasEnded = true;
      // An upstream can fail or answer before the client has sent everything.
      request.unpipe().resume();
      afterRequest(request, () => {
        if (request.readableEnded) watcher?.ended(head);
        resolve();
      });
    };
    response.on('close', () => {
      if (hasEnded) return;
      end();
      abortUpstream?.();
    });

    const options = {
      origin: destination.upstream.origin,
      path: destination.query ? `${destination.path}?${destination.query}` : destination.path,
      method: request.method as Dispatcher.HttpMethod,
      headers: upstreamHeaders(request.rawHeaders, destination.upstream).flat(),
      body,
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
        // undici reads these words as UTF-8, and Node writes them as Latin-1.
        response.statusMessage = Buffer.from(statusText).toString('latin1');
        // An empty write sends the headers. `flushHeaders` would re-encode those that are not ASCII.
        response.writeHead(status, headers.flat()).write(Buffer.alloc(0));
        response.on('drain', resume);
        head.status = status;
        head.contentEncoding = valuesOf(headers, 'content-encoding').join(',');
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
        if (response.shouldKeepAlive) response.end();
        else endAfterRequest(response);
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
        head.status = 502;
        end();
        forwarding.onUnreachable(reason);
        refuse(response, 502, `Prefixbreak could not reach ${destination.upstream.origin}: ${reason}`);
      },
    });
  });
}

/**
 * The request's body as a stream of its own. undici destroys that stream when a call fails, and destroying the request
 * itself would leave the client with no answer.
 */
function bodyOf(request: IncomingMessage): PassThrough | null {
  const hasBody = request.headers['content-length'] !== undefined || request.headers['transfer-encoding'] !== undefined;
  return hasBody ? request.pipe(new PassThrough()) : null;
}

/**
 * Calls back once the whole request has arrived, or its connection has closed. The socket is watched because, once the
 * response has ended, the request no longer reports a close.
 */
function afterRequest(request: IncomingMessage, callback: () => void): void {
  const { socket } = request;
  if (request.readableEnded || socket.destroyed) return callback();
  const done = (): void => {
    request.off('end', done);
    socket.off('close', done);
    callback();
  };
  request.on('end', done);
  socket.on('close', done);
}

/** A host with several addresses fails with one error for each, and no message of its own. */
function reasonOf(error: Error): string {
  return error instanceof AggregateError ? (error.errors as Error[]).map(reasonOf).join('; ') : error.message;
}

/** The recorder's own answer, in a shape from which each provider's SDK shows the message. */
export function refuse(response: ServerResponse, status: number, message: string): void {
  const body = JSON.stringify({ type: 'error', error: { type: 'api_error', code: status, message } });
  response.writeHead(status, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(body) });
  response.write(body);
  endAfterRequest(response);
}

/** Ending may close the connection, and a client that is still sending would see only that. */
function endAfterRequest(response: ServerResponse): void {
  afterRequest(response.req.resume(), () => response.end());
}
