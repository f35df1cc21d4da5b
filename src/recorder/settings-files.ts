import { readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parse as parseDotenv } from 'dotenv';
import { dig, isObject, tryParse } from '../util/json';
import type { Environment, SettingsFile } from './types';

/** Python's dotenv and Gemini CLI look for these in the folders above as well, and Gemini CLI in the home folder. */
const DOTENV_NAMES = ['.env.local', '.env', join('.gemini', '.env')];

const CLAUDE_MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  linux: '/etc/claude-code',
  win32: 'C:\\Program Files\\ClaudeCode',
};

const homeIn = (environment: Environment): string | undefined => environment.HOME || environment.USERPROFILE;

/** The files from which a program in `folder` may fill in the variables that are not set, nearest first. */
export function dotenvFiles(folder: string, environment: Environment): SettingsFile[] {
  const folders = new Set<string>();
  for (let above = resolve(folder); !folders.has(above); above = dirname(above)) folders.add(above);
  const home = homeIn(environment);
  if (home) folders.add(home);
  return [...folders]
    .flatMap((place) => DOTENV_NAMES.map((name) => join(place, name)))
    .map((path) => ({ path, variables: parseDotenv(textOf(path)) }));
}

/** Claude Code's settings, strongest first. Their variables replace those of the environment. */
export function claudeSettings(folder: string, environment: Environment): SettingsFile[] {
  const [home, managed] = [homeIn(environment), CLAUDE_MANAGED_FOLDERS[process.platform]];
  const own = environment.CLAUDE_CONFIG_DIR || (home && join(home, '.claude'));
  return [
    ...(managed ? [join(managed, 'managed-settings.json')] : []),
    join(folder, '.claude', 'settings.local.json'),
    join(folder, '.claude', 'settings.json'),
    ...(own ? [join(own, 'settings.json')] : []),
  ].map((path) => {
    const variables = dig(tryParse(textOf(path)), 'env');
    const entries = Object.entries(isObject(variables) ? variables : {});
    const texts = entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string');
    return { path, variables: Object.fromEntries(texts) };
  });
}

/** The variables of all the files, where the first file that has one wins. */
export function variablesIn(files: readonly SettingsFile[]): Environment {
  return Object.fromEntries(files.toReversed().flatMap(({ variables }) => Object.entries(variables)));
}

/** Empty for a file that is missing or cannot be read. */
function textOf(path: string): string {
  try {
    // Some password managers make `.env` a pipe, which would block.
    return statSync(path).isFile() ? new TextDecoder().decode(readFileSync(path)) : '';
  } catch {
    return '';
  }
}
