import { styleText } from 'node:util';
import { printable } from '../present/visible-text';
import { print } from './print';
import { run } from './run';

async function main(): Promise<void> {
  const inColour = process.stdout.isTTY && process.stdout.hasColors();
  const { status, output, message } = await run(process.argv.slice(2), (format, text) =>
    inColour ? styleText(format, text) : text,
  );

  try {
    if (output !== undefined) await print(output);
  } catch (error) {
    console.error(`prefixbreak: The output could not be written. ${(error as Error).message}`);
    process.exitCode = 2;
    return;
  }
  if (message !== undefined) console.error(`prefixbreak: ${message}`);
  process.exitCode = status;
}

main().catch((error: unknown) => {
  // Left to Node, an error would exit with 1, which a CI gate takes for a break.
  console.error(`prefixbreak: ${printable(String(error))}`);
  process.exitCode = 2;
});
