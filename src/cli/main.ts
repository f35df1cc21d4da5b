import { styleText } from 'node:util';
import { run } from './run';

const inColour = process.stdout.isTTY && process.stdout.hasColors();
const { status, output, message } = run(process.argv.slice(2), (format, text) =>
  inColour ? styleText(format, text) : text,
);

// The console, unlike the stream, stays quiet when `head` closes the pipe.
if (output !== undefined) console.log(output);
if (message !== undefined) console.error(`prefixbreak: ${message}`);
process.exitCode = status;
