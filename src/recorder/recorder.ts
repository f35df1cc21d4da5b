import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { finished } from 'node:stream/promises';
import type { RecorderWarning } from '../log/recording-faults';
import { recorderFaultText, withheldText } from '../present/words/recording';
import { BodyCopy } from './body-copy';
import { Connections, MAX_HEADER_BYTES } from './connections';
import { type Destination, type Passage, type Refusal, routingOf } from './destination';
import { forward, refuse } from './forward';
import { LogFile } from './log-file';
import { mayNameModel, suitsProvider } from './models';
import { planProxies } from './proxy-plan';
import { Recording } from './recording';
import { redirectsTo } from './redirects';
import { claudeSettings, dotenvFiles } from './settings-files';
import { StartError } from './start-error';
import { readSystemProxy } from './system-proxy';
import type { Recorder, RecorderOptions, StartResult, RequestCounts } from './types';
import { type AllUpstreams, chooseUpstreams, providersIn, type Upstream } from './upstreams';

const HOST = '127.0.0.1';

export async function start(options: RecorderOptions): Promise<StartResult> {
  const { folder, environment } = options;
  // How long to wait, and how long to keep a connection, is the client's choice.
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 0, maxHeaderSize: MAX_HEADER_BYTES });
  try {
    const upstreams = chooseUpstreams(options);
    const [dotenv, claude] = [dotenvFiles(folder, environment), claudeSettings(folder, environment)];
    const plan = await planProxies(HOST, { ...options, dotenv, claude, readSystem: readSystemProxy });
    const routed = [
      ...providersIn(upstreams).map(([, upstream]) => upstream),
      ...(upstreams.alias ? [upstreams.alias] : []),
    ];
    const urls = routed.map(({ url }) => url);
    const connections = new Connections(urls, plan);
    const port = await listen(server, options.port ?? 0);
    refuseLoop(routed, port);
    const file = createLog(options);

    const address = `http://${HOST}:${port}`;
    const { proxiesRecorder, forChild } = plan;
    const { routes, variables, warnings } = redirectsTo(address, { options, upstreams, dotenv, proxiesRecorder });
    for (const warning of warnings) options.onWarning(warning);
    const parts = { server, address, routes, environment: { ...variables, ...forChild }, upstreams, connections, file };
    return { kind: 'started', recorder: new RunningRecorder(parts, options) };
  } catch (error) {
    server.close();
    if (error instanceof StartError) return { kind: 'failed', fault: error.fault };
    throw error;
  }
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
function refuseLoop(upstreams: readonly Upstream[], port: number): void {
  for (const { url, setting } of upstreams) {
    const isLocal = [HOST, 'localhost', '0.0.0.0'].includes(url.hostname);
    if (setting && isLocal && Number(url.port) === port) throw new StartError({ kind: 'points-at-recorder', setting });
  }
}

function createLog({ folder, out }: RecorderOptions): LogFile {
  try {
    return new LogFile(folder, out);
  } catch (error) {
    throw new StartError({ kind: 'cannot-create-log', reason: (error as Error).message });
  }
}

interface Parts extends Pick<Recorder, 'address' | 'routes' | 'environment'> {
  server: Server;
  upstreams: AllUpstreams;
  connections: Connections;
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
    this.address = parts.address;
    this.routes = parts.routes;
    this.environment = parts.environment;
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
    const routing = routingOf(request, this.parts.upstreams);
    if (routing.kind !== 'pass') return this.answerLocally(request, response, routing);
    const call = this.checkAndPassOn(request, response, routing).finally(() => this.inFlight.delete(call));
    this.inFlight.add(call);
  }

  private async checkAndPassOn(
    request: IncomingMessage,
    response: ServerResponse,
    { destination, ifForeignModel }: Passage,
  ): Promise<void> {
    const { path } = destination;
    if (!ifForeignModel || !mayNameModel(request.method, path)) return this.passOn(request, response, destination);
    // The model may come last in the body, so no byte leaves before all have arrived.
    const body = BodyCopy.of(request);
    const suits = await finished(request).then(
      () => suitsProvider(ifForeignModel.provider, { path, headers: request.headers, body }),
      () => false,
    );
    if (response.closed || !request.complete) return;
    return suits
      ? this.passOn(request, response, destination, body)
      : this.answerLocally(request, response, ifForeignModel);
  }

  private async passOn(
    request: IncomingMessage,
    response: ServerResponse,
    destination: Destination,
    held?: BodyCopy,
  ): Promise<void> {
    const { upstream } = destination;
    const onUnreachable = (reason: string): void => this.warn({ kind: 'unreachable', origin: upstream.origin, reason });
    let dispatcher;
    try {
      dispatcher = this.parts.connections.to(upstream, request.headers);
    } catch (error) {
      // Only the upstreams of the variables were tried at the start.
      if (!(error instanceof StartError)) throw error;
      const reason = recorderFaultText(error.fault);
      this.recording.notPassedOn(request);
      onUnreachable(reason);
      return refuse(response, 502, `Prefixbreak: ${reason}`);
    }
    const watcher = this.recording.watch(request, destination, held);
    return forward(request, response, { destination, dispatcher, held: held?.bytes(), watcher, onUnreachable });
  }

  private answerLocally(request: IncomingMessage, response: ServerResponse, routing: Refusal): void {
    this.recording.notPassedOn(request);
    if (routing.kind === 'unknown-provider') {
      this.warn(routing);
      const addresses = Object.values(this.routes).map(({ address }) => address);
      return refuse(response, 404, `Prefixbreak cannot tell the provider. Use one of: ${addresses.join(', ')}`);
    }
    // Claude Code checks the connection with a call that has neither a key nor a body, and goes on whatever the answer.
    if (routing.why !== 'no-key' || request.method === 'POST') this.warn(routing);
    // Not 401 or 403, on which a client may drop its sign-in.
    refuse(response, 400, `Prefixbreak: ${withheldText(routing)}`);
  }

  private warn(warning: RecorderWarning): void {
    const key = JSON.stringify(warning);
    if (this.warned.has(key)) return;
    this.warned.add(key);
    this.options.onWarning(warning);
  }

  private async shutDown(): Promise<RequestCounts> {
    const { server, connections, file } = this.parts;
    server.close().closeAllConnections();
    await Promise.all(this.inFlight);
    await connections.close();
    file.close();
    return { received: this.received, ...this.recording.counts() };
  }
}
