import type { RecorderFault, RecorderWarning } from '../log/recording-faults';

export type Provider = 'anthropic' | 'openai' | 'gemini' | 'azure';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Variables that a file gives a program. */
export interface SettingsFile {
  path: string;
  variables: Environment;
}

/** Where calls go if the user named no upstream. Azure has no such place: each customer has a host of their own. */
export type DefaultAddresses = Record<Exclude<Provider, 'azure'> | 'chatgpt', string>;

export interface RecorderOptions {
  /** The recording goes to a new file in `.prefixbreak` in this folder, unless there is an `out`. */
  folder: string;
  /** A file to create or add to. */
  out?: string;
  /** Where all traffic goes. Never take it from a workspace's settings: it receives the user's keys. */
  upstream?: string;
  /** Where one provider's traffic goes. It wins over `upstream`. */
  upstreamOf?: Partial<Record<Provider, string>>;
  /** Stands in for the providers' own addresses, so that tests never reach those. */
  defaults?: DefaultAddresses;
  /** Any free port if left out. */
  port?: number;
  /** The process's own variables, which name the upstreams and the proxy. They are read once, at the start. */
  environment: Environment;
  /** What a workspace sets for the terminal, on top of `environment`. It can name neither an upstream nor its proxy. */
  terminalSettings?: SettingsFile;
  /** The editor's proxy, for upstreams, where the environment has none. */
  editorProxy?: { address: string; exceptions: string[] };
  /** Called once for each different warning. */
  onWarning(warning: RecorderWarning): void;
  /** Called after each line is written, with the number of lines so far. */
  onRecorded?(count: number): void;
}

/** A provider's variable, the address to put in it, and the upstream, which is safe to show. */
export interface Route {
  variable: string;
  address: string;
  upstream: string;
}

export interface Recorder {
  /** `http://127.0.0.1:PORT` */
  address: string;
  routes: Record<Exclude<Provider, 'azure'>, Route> & Partial<Record<Provider | 'openai-api-base', Route>>;
  /** Variables to set for a child process, on top of those it would have had. A route's may be missing: see `redirectsTo`. */
  environment: Record<string, string>;
  /** Absolute. The file exists from the start. */
  logPath: string;
  /** Ends the calls in flight and logs what has arrived of them. A file in `.prefixbreak` that is empty is deleted. */
  stop(): Promise<RequestCounts>;
}

export interface RequestCounts {
  /** Every HTTP request that came in, prompt or not. */
  received: number;
  recorded: number;
  /** Calls that hold a prompt, or may, and are not in the log. */
  missed: number;
  /** How many of those were of each API that Prefixbreak does not read, if any. */
  unread?: ReadonlyMap<string, number>;
}

export type StartResult = { kind: 'started'; recorder: Recorder } | { kind: 'failed'; fault: RecorderFault };
