import type { RecorderFault, RecorderWarning } from '../log/recording-faults';

export type Provider = 'anthropic' | 'openai' | 'gemini';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface RecorderOptions {
  /** The recording goes to a new file in `.prefixbreak` in this folder, unless there is an `out`. */
  folder: string;
  /** A file to create or add to. */
  out?: string;
  /** Where all traffic goes. Never take it from a workspace's settings: it receives the user's keys. */
  upstream?: string;
  /** Any free port if left out. */
  port?: number;
  /** The process's own variables, which name the upstreams and the proxy. They are read once, at the start. */
  environment: Environment;
  /** Called once for each different warning. */
  onWarning(warning: RecorderWarning): void;
  /** Called after each line is written, with the number of lines so far. */
  onRecorded?(count: number): void;
}

export interface Recorder {
  /** `http://127.0.0.1:PORT` */
  address: string;
  /** For each provider: its variable, the address to put in it, and the upstream, which is safe to show. */
  routes: Record<Provider, { variable: string; address: string; upstream: string }>;
  /** Variables to set for a child process, on top of those it would have had. */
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
  /** Prompts that went through and are not in the log. */
  missed: number;
}

export type StartResult = { kind: 'started'; recorder: Recorder } | { kind: 'failed'; fault: RecorderFault };
