import type { RecorderOptions, Start } from './types';

export type { Provider, Recorder, RecorderOptions, Start, Tally } from './types';

/** The build makes `./recorder` a bundle of its own, so that only a recording pays for loading the HTTP client. */
export async function startRecorder(options: RecorderOptions): Promise<Start> {
  const { start } = await import('./recorder');
  return start(options);
}
