import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../support/logs';
import { findProgram } from './support/code-server';

test('with code-server, `npm start` says where the password is', async () => {
  const PATH = `${dirname(findProgram('code-server'))}:/usr/bin:/bin`;
  const env = { PATH, HOME: temporaryFolder(), EXTENSIONS_GALLERY: '{}', BROWSER: 'true' };
  const start = spawn(process.execPath, ['scripts/start.mjs'], { env, detached: true });
  let output = '';
  for await (const line of createInterface(start.stdout)) {
    output += `${line}\n`;
    if (line.includes('listening on')) break;
  }
  process.kill(-start.pid, 'SIGKILL');
  await once(start, 'exit');
  const [, file = ''] = /ask for a password.* in (.*)/.exec(output) ?? [];
  expect(existsSync(file), output).toBe(true);
});
