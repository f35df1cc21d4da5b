import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Agent, type Dispatcher, ProxyAgent } from 'undici';
import type { RecorderWarning } from '../log/recording-faults';
import { dotenvWarnings } from './dotenv';
import { forward, refuse } from './forward';
import { LogFile } from './log-file';
import { proxyExceptionFor, proxyFor } from './proxy';
import { Recording } from './recording';
import { StartError } from './start-error';
import type { Environment, Recorder, RecorderOptions, StartResult, RequestCounts } from './types';
import { byProvider, chooseUpstreams, PROVIDERS, destinationOf, type Upstreams } from './upstreams';

const HOST = '127.0.0.1';
const MAX_HEADER_BYTES = 256 * 1024;

export async function start(options: RecorderOptions): Promise<StartResult> {
  // How long to wait, and how long to keep a connection, is the client's choice.
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 0, maxHeaderSize: MAX_HEADER_BYTES });
  try {
    const upstreams = chooseUpstreams(options.environment, options.upstream);
    const dispatchers = new Map(
      Object.values(upstreams).map(({ url }) => [url, dispatcherFor(url, options.environment)]),
    );
    const port = await listen(server, options.port ?? 0);
    refuseLoop(upstreams, port);
    const parts = { server, port, upstreams, dispatchers, file: createLog(options) };
    for (const warning of dotenvWarnings(options)) options.onWarning(warning);
    return { kind: 'started', recorder: new RunningRecorder(parts, options) };
  } catch (error) {
    server.close();
    if (error instanceof StartError) return { kind: 'failed', fault: error.fault };
    throw error;
  }
}

function dispatcherFor(upstream: URL, environment: Environment): Dispatcher {
  const limits = { headersTimeout: 0, bodyTimeout: 0, maxHeaderSize: MAX_HEADER_BYTES };
  const proxy = proxyFor(upstream, environment);
  return proxy ? new ProxyAgent({ ...limits, uri: proxy.href }) : new Agent(limits);
}

async function listen(server: Server, port: number): Promise<number> {
  try {
    await once(server.listen(port, HOST), 'listening');
  } catch (error) {
    throw new StartError({ kind: 'cannot-listen', port, reason: (error as Error).message });
  }
  return (server.address() as AddressInfo).port;
}

/**
 * Refuses an upstream that is the recorder itself. That happens if the user exports the client's variables in the shell
 * that starts the recorder.
 */
function refuseLoop(upstreams: Upstreams, port: number): void {
  for (const { url, setting } of Object.values(upstreams)) {
    const isLocal = [HOST, 'localhost', '0.0.0.0'].includes(url.hostname);
    if (isLocal && Number(url.port) === port) throw new StartError({ kind: 'points-at-recorder', setting });
  }
}

function createLog({ folder, out }: RecorderOptions): LogFile {
  try {
    return new LogFile(folder, out);
  } catch (error) {
    throw new StartError({ kind: 'cannot-create-log', reason: (error as Error).message });
  }
}

interface Parts {
  server: Server;
  port: number;
  upstreams: Upstreams;
  dispatchers: Map<URL, Dispatcher>;
  file: LogFile;
}

class RunningRecorder implements Recorder {
  readonly address: string;
  readonly routes: Recorder['routes'];
  readonly environment: Record<string, string>;
  readonly logPath: string;
  private readonly recording: Recording;
  private readonly inFlight = new Set<Promise<void>>();
  private readonly warned = new Set<string>();
  private received = 0;
  private stopping: Promise<RequestCounts> | undefined;

  constructor(
    private readonly parts: Parts,
    private readonly options: RecorderOptions,
  ) {
    this.address = `http://${HOST}:${parts.port}`;
    this.routes = byProvider((provider) => {
      const { variable, variableSuffix } = PROVIDERS[provider];
      const { origin, pathname } = parts.upstreams[provider].url;
      const upstream = origin + pathname.replace(/\/+$/, '');
      return { variable, address: `${this.address}/${provider}${variableSuffix}`, upstream };
    });
    this.environment = {
      ...Object.fromEntries(Object.values(this.routes).map(({ variable, address }) => [variable, address])),
      ...proxyExceptionFor(HOST, options.environment),
    };
    this.logPath = parts.file.path;
    this.recording = new Recording(parts.file, {
      warn: (warning) => this.warn(warning),
      recorded: (count) => options.onRecorded?.(count),
    });
    parts.server.on('request', (request, response) => this.answer(request, response));
  }

  stop(): Promise<RequestCounts> {
    return (this.stopping ??= this.shutDown());
  }

  private answer(request: IncomingMessage, response: ServerResponse): void {
    this.received++;
    if (/websocket/i.test(request.headers.upgrade ?? '')) {
      // Codex takes this status as the sign to fall back on HTTP.
      response.setHeader('connection', 'close');
      return refuse(response, 426, 'Prefixbreak does not record WebSockets. Use HTTP.');
    }
    const destination = destinationOf(request.url ?? '/', request.headers, this.parts.upstreams);
    const dispatcher = destination && this.parts.dispatchers.get(destination.upstream);
    if (!dispatcher) {
      this.warn({ kind: 'unknown-provider' });
      const addresses = Object.values(this.routes).map(({ address }) => address);
      return refuse(response, 404, `Prefixbreak cannot tell the provider. Use one of: ${addresses.join(', ')}`);
    }
    const call = forward(request, response, {
      destination,
      dispatcher,
      watcher: this.recording.watch(request, destination),
      onUnreachable: (reason) => this.warn({ kind: 'unreachable', origin: destination.upstream.origin, reason }),
    }).finally(() => this.inFlight.delete(call));
    this.inFlight.add(call);
  }

  private warn(warning: RecorderWarning): void {
    const key = JSON.stringify(warning);
    if (this.warned.has(key)) return;
    this.warned.add(key);
    this.options.onWarning(warning);
  }

  private async shutDown(): Promise<RequestCounts> {
    const { server, dispatchers, file } = this.parts;
    server.close().closeAllConnections();
    await Promise.all(this.inFlight);
    await Promise.all(Array.from(dispatchers.values(), (dispatcher) => dispatcher.destroy()));
    file.close();
    return { received: this.received, recorded: this.recording.recorded, missed: this.recording.missed };
  }
}
