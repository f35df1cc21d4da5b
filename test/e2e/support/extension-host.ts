import { execFileSync } from 'node:child_process';
import { readdirSync, readlinkSync } from 'node:fs';

/** The process in which a code-server runs its extensions, as Linux shows it. */
export function extensionHost(server) {
  const pid = execFileSync('pgrep', ['-n', '-g', String(server.pid), '-f', 'type=extensionHost'], {
    encoding: 'utf8',
  }).trim();
  const target = (descriptor) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${descriptor}`);
    } catch {
      return 'closed meanwhile';
    }
  };
  return {
    threads: () => readdirSync(`/proc/${pid}/task`).length,
    openFiles: () => readdirSync(`/proc/${pid}/fd`).map(target),
  };
}
