import type { IncomingMessage } from 'node:http';
import { MAX_LINE_BYTES } from '../log/faults';
import { remembered } from '../util/maps';
import type { RecorderWarning, UnreadableBody } from '../log/recording-faults';
import { BodyCopy } from './body-copy';
import { apiNameOf, kindOfCall } from './call-kinds';
import type { Destination } from './destination';
import type { ResponseHead, Watcher } from './forward';
import { type Call, lineOf } from './line';
import type { LogFile } from './log-file';
import type { RequestCounts } from './types';

interface Listeners {
  warn(warning: RecorderWarning): void;
  recorded(count: number): void;
}

/** Turns the calls that go by into lines of the log. */
export class Recording {
  private recorded = 0;
  private missed = 0;
  private readonly unread = new Map<string, number>();
  private hasStopped = false;
  private readonly accounts = new Map<string, number>();

  constructor(
    private readonly file: LogFile,
    private readonly listeners: Listeners,
  ) {}

  counts(): Omit<RequestCounts, 'received'> {
    return { recorded: this.recorded, missed: this.missed, unread: this.unread.size > 0 ? this.unread : undefined };
  }

  /** Counts a call that the recorder answered itself, if it may have held a prompt. */
  notPassedOn({ method, url = '' }: IncomingMessage): void {
    if (kindOfCall(method, url.replace(/\?.*/s, '')) !== 'no-prompt') this.missed++;
  }

  /** Undefined for a call that gets no line. `held` is the request's body, if it has been read already. */
  watch(request: IncomingMessage, destination: Destination, held: BodyCopy | undefined): Watcher | undefined {
    const kind = kindOfCall(request.method, destination.path);
    if (kind === 'unread') this.countUnread(apiNameOf(destination.path));
    if (kind !== 'prompt') return undefined;
    const { headers } = request;
    const identity = JSON.stringify([destination.keys, headers['openai-organization']]);
    const account = remembered(this.accounts, identity, () => this.accounts.size + 1);
    const start = { started: new Date(), destination, headers, account };

    const [sent, received] = [held ?? BodyCopy.of(request), new BodyCopy()];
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
      if (this.file.restartIfGone()) this.loseLines();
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

  private countUnread(api: string): void {
    this.missed++;
    this.unread.set(api, (this.unread.get(api) ?? 0) + 1);
    this.listeners.warn({ kind: 'unread-api', api });
  }

  private loseLines(): void {
    if (this.recorded > 0) this.listeners.warn({ kind: 'log-restarted' });
    this.missed += this.recorded;
    this.recorded = 0;
  }

  private miss(why: UnreadableBody): void {
    this.missed++;
    this.listeners.warn({ kind: 'request-not-logged', why });
  }
}
