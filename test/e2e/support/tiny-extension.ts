import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createVSIX } from '@vscode/vsce';

/** Packs an extension that a test needs beside ours, and returns its path. */
export async function packExtension(root, manifest, files) {
  const folder = join(root, manifest.name);
  const whole = {
    version: '1.0.0',
    publisher: 'test',
    engines: { vscode: '^1.99.0' },
    files: Object.keys(files),
    ...manifest,
  };
  mkdirSync(folder);
  for (const [name, text] of Object.entries({ ...files, 'package.json': JSON.stringify(whole) })) {
    writeFileSync(join(folder, name), text);
  }
  const packagePath = `${folder}.vsix`;
  await createVSIX({ cwd: folder, packagePath, dependencies: false, allowMissingRepository: true, skipLicense: true });
  return packagePath;
}
