import { closeSync, openSync, readSync } from 'node:fs';

export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** A benchmark reports a miss, and does not fail on it. */
export function print(what, figure, target = undefined, isMet = undefined) {
  const verdict = target ? `${isMet ? 'met' : 'MISSED'}: ${target}` : '';
  process.stdout.write(`${what.padEnd(58)}${figure.padEnd(34)}${verdict}\n`);
}

/** So that the figures are those of the program, not of the disk. */
export function bringIntoMemory(path) {
  const [file, buffer] = [openSync(path, 'r'), Buffer.allocUnsafe(1 << 20)];
  while (readSync(file, buffer) > 0);
  closeSync(file);
}
