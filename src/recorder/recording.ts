import type { IncomingMessage } from 'node:http';
import { MAX_LINE_BYTES } from '../log/faults';
import { remembered } from '../log/maps';
import type { RecorderWarning, UnreadableBody } from '../log/recording-faults';
import { BodyCopy } from './body-copy';
import { keysOf } from './credentials';
import type { ResponseHead, Watcher } from './forward';
import { type Call, lineOf } from './line';
import type { LogFile } from './log-file';
import type { Destination } from './upstreams';

/** Calls that send a prompt to a model. Counting tokens, listing models and uploading files are not among them. */
const PROMPT_PATH =
  /(?<!\/threads\/[^/]+)\/(messages|responses|chat\/completions)\/?$|(:|%3A)(generateContent|streamGenerateContent|rawPredict|streamRawPredict)$/;

interface Listeners {
  warn(warning: RecorderWarning): void;
  recorded(count: number): void;
}

/** Turns the calls that go by into lines of the log. */
export class Recording {
  recorded = 0;
  missed = 0;
  private hasStopped = false;
  private readonly accounts = new Map<string, number>();

  constructor(
    private readonly file: LogFile,
    private readonly listeners: Listeners,
  ) {}

  /** Undefined for a call that is not a prompt. */
  watch(request: IncomingMessage, destination: Destination): Watcher | undefined {
    if (request.method !== 'POST' || !PROMPT_PATH.test(destination.path)) return undefined;
    const { headers } = request;
    const keys = keysOf(headers, destination.query);
    const identity = JSON.stringify([keys, headers['openai-organization']]);
    const account = remembered(this.accounts, identity, () => this.accounts.size + 1);
    const start = { started: new Date(), destination, headers, keys, account };

    const [sent, received] = [new BodyCopy(), new BodyCopy()];
    request.on('data', (chunk: Buffer) => sent.add(chunk));
    return {
      responseChunk: (chunk) => received.add(chunk),
      ended: (head) => this.write(start, sent, received, head),
    };
  }

  private write(
    start: Omit<Call, 'request' | 'status' | 'response'>,
    sent: BodyCopy,
    received: BodyCopy,
    head: ResponseHead,
  ): void {
    if (this.hasStopped) {
      this.missed++;
      return;
    }
    const request = sent.text(start.headers['content-encoding']);
    if (request.kind === 'unreadable') return this.miss(request.why);
    const response = this.responseText(received, head);
    const line = lineOf({ ...start, request: request.text, status: head.status, response });
    if (line === undefined) return this.miss('not-json');
    if (Buffer.byteLength(line) > MAX_LINE_BYTES) return this.miss('too-large');

    try {
      this.file.append(line);
    } catch (error) {
      this.hasStopped = true;
      this.missed++;
      return this.listeners.warn({ kind: 'log-stopped', reason: (error as Error).message });
    }
    this.listeners.recorded(++this.recorded);
  }

  private responseText(received: BodyCopy, { contentEncoding }: ResponseHead): string | null {
    const response = received.text(contentEncoding);
    if (response.kind === 'text') return response.text || null;
    this.listeners.warn({ kind: 'response-not-logged', why: response.why });
    // Not null, which would say that the call failed.
    return '';
  }

  private miss(why: UnreadableBody): void {
    this.missed++;
    this.listeners.warn({ kind: 'request-not-logged', why });
  }
}
