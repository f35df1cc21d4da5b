import type { RecorderFault } from '../log/recording-faults';

export class StartError extends Error {
  constructor(readonly fault: RecorderFault) {
    super(fault.kind);
  }
}

/** Parses the value of a variable or an option as an address. `setting` is its name, for the error. */
export function httpAddress(setting: string, value: string): URL {
  if (!/^https?:\/\//i.test(value) || !URL.canParse(value)) throw new StartError({ kind: 'bad-address', setting });
  return new URL(value);
}
