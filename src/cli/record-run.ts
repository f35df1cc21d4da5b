import { recorderFaultText, recorderWarningText } from '../present/words/recording';
import { startRecorder } from '../recorder';
import type { Recorder } from '../recorder/types';
import type { Result } from './command';
import { runChild, untilStopped } from './record-child';
import { clientSettings, nothingRecorded } from './record-messages';

export interface RecordOptions {
  out: string | undefined;
  upstream: string | undefined;
  port: number | undefined;
  /** The program and its arguments, or nothing. */
  command: string[];
}

export async function runRecording({ command, ...options }: RecordOptions): Promise<Result> {
  const start = await startRecorder({
    ...options,
    folder: process.cwd(),
    environment: process.env,
    onWarning: (warning) => console.error(`prefixbreak: ${recorderWarningText(warning)}`),
  });
  if (start.kind === 'failed') return { status: 2, message: recorderFaultText(start.fault) };

  const { recorder } = start;
  const [program, ...args] = command;
  const ending = await (program === undefined ? serve(recorder) : runChild(program, args, recorder.environment));
  const counts = await recorder.stop();
  if (ending.message !== undefined) return ending;
  if (counts.recorded + counts.missed === 0) return { ...ending, message: nothingRecorded(recorder, counts) };
  // The analysis and the prices are loaded only now, so that the command starts sooner.
  const { recordingSummary } = await import('./record-summary');
  return { ...ending, message: recordingSummary(recorder.logPath, counts) };
}

async function serve(recorder: Recorder): Promise<Result> {
  const stopped = untilStopped();
  console.log(clientSettings(recorder));
  await stopped;
  return { status: 0 };
}
