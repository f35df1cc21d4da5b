import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import type { RecorderWarning } from '../log/recording-faults';
import type { Environment, RecorderOptions } from './types';
import { PROVIDERS } from './upstreams';

/**
 * An agent that loads `.env` keeps the recorder's variables, so its requests go to the provider instead of the address
 * in that file. The recorder cannot use that address: a file in a cloned project must not choose who gets the keys.
 */
export function dotenvWarnings({ folder, environment, upstream }: RecorderOptions): RecorderWarning[] {
  if (upstream !== undefined) return [];
  const dotenv = readDotenv(join(folder, '.env'));
  return Object.values(PROVIDERS)
    .filter(({ variable, origin }) => !environment[variable] && !(dotenv[variable] || origin).startsWith(origin))
    .map(({ variable, origin }) => ({ kind: 'dotenv-ignored', variable, origin }));
}

function readDotenv(path: string): Environment {
  try {
    // Some password managers make it a pipe, which would block.
    return statSync(path).isFile() ? parseEnv(new TextDecoder().decode(readFileSync(path))) : {};
  } catch {
    return {};
  }
}
