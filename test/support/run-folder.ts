import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Vitest's global setup: a temporary folder for what several test files share, removed when all have run. */
export default function setUp(project) {
  const folder = mkdtempSync(join(tmpdir(), 'prefixbreak-tests-'));
  project.provide('runFolder', folder);
  return () => rmSync(folder, { recursive: true, force: true });
}
