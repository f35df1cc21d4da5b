import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import type { RecorderWarning } from '../log/recording-faults';
import type { Environment, RecorderOptions } from './types';
import { PROVIDERS } from './upstreams';

/**
 * Warns if `.env` names a gateway. Loading `.env` does not replace the variables that the recorder has set, so the
 * agent's requests go to the provider and not to that gateway. The recorder does not use the address itself, because a
 * file in a cloned project must not choose who gets the keys.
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
