import type { WriteStream } from 'node:tty';
import { styleText } from 'node:util';
import { PLAIN, type Screen } from '../present/reports/screen';

export function screenOf(stream: WriteStream): Screen {
  const columns = Number.parseInt(process.env.COLUMNS ?? '', 10);
  return {
    // `hasColors` knows NO_COLOR and TERM=dumb.
    style: stream.isTTY && stream.hasColors() ? (format, text) => styleText(format, text) : PLAIN.style,
    // A pipe has no size, and a terminal that does not know its own gives 0.
    width: columns > 0 ? columns : stream.columns || Infinity,
    height: stream.rows || Infinity,
  };
}

/** Fits plain text, such as a help or a message. */
export async function fitted(text: string, screen: Screen): Promise<string> {
  if (screen.width === Infinity) return text;
  const { asTerminalText } = await import('../present/reports/terminal');
  // A line wraps below its own indent.
  const blocks = text.split('\n').map((line) => ({ text: [/^ */.exec(line)?.[0] ?? '', line.trimStart()] }));
  return asTerminalText({ sections: [{ blocks }] }, screen);
}

/** Prints a message on standard error, under the program's name. */
export async function tell(message: string): Promise<void> {
  console.error(await fitted(`prefixbreak: ${message}`, screenOf(process.stderr)));
}
