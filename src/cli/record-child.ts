import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { isatty } from 'node:tty';
import { normalizeSpawnCommand } from 'tinyexec';
import { printable } from '../present/visible-text';
import type { Result } from './command';

const STOP_SIGNALS: NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP'];
const PASSED_SIGNALS: NodeJS.Signals[] = [...STOP_SIGNALS, 'SIGQUIT', 'SIGUSR1', 'SIGUSR2'];
const KEYBOARD_SIGNALS: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];

/** Returns the function that stops listening. */
function listenFor(signals: NodeJS.Signals[], listener: (signal: NodeJS.Signals) => void): () => void {
  for (const signal of signals) process.on(signal, listener);
  return () => signals.forEach((signal) => process.off(signal, listener));
}

export function untilStopped(): Promise<void> {
  return new Promise((resolve) => {
    const stopListening = listenFor(STOP_SIGNALS, () => {
      stopListening();
      resolve();
    });
  });
}

/** Runs a program on this process's terminal. The result has a message only if the program did not start. */
export async function runChild(program: string, args: string[], variables: Record<string, string>): Promise<Result> {
  // A terminal sends Ctrl+C to the child as well, and many agents take a second one as the order to quit.
  const inTerminal = [0, 1, 2].some(isatty);
  let child: ReturnType<typeof spawn> | undefined;
  const stopListening = listenFor(PASSED_SIGNALS, (signal) => {
    if (!(inTerminal && KEYBOARD_SIGNALS.includes(signal))) child?.kill(signal);
  });
  try {
    // On Windows, a program installed by npm is a `.cmd` file, which needs a shell.
    const call = normalizeSpawnCommand(program, args, { stdio: 'inherit', env: { ...process.env, ...variables } });
    child = spawn(call.command, call.args, call.options);
    const [status, signal] = (await once(child, 'exit')) as [number, null] | [null, NodeJS.Signals];
    if (signal === null) return { status };
    // A shell stops a loop or a script only if its command died of Ctrl+C, whatever the status.
    if (STOP_SIGNALS.includes(signal)) process.once('exit', () => process.kill(process.pid, signal));
    return { status: 128 + constants.signals[signal] };
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    return code === 'ENOENT'
      ? { status: 127, message: `${printable(program)}: The command was not found.` }
      : { status: 126, message: `${printable(program)}: The command could not be run: ${printable(message)}` };
  } finally {
    stopListening();
  }
}
