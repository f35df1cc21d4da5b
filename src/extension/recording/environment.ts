import * as vscode from 'vscode';

type Variables = Record<string, string | null>;

const PLATFORMS: Partial<Record<NodeJS.Platform, string>> = { win32: 'windows', darwin: 'osx' };

export const TERMINAL_SETTING = `terminal.integrated.env.${PLATFORMS[process.platform] ?? 'linux'}`;

/**
 * The variables from which the recorder takes its upstreams and its proxy: the editor's own, and those that the user's
 * settings give a terminal. A workspace's settings may come from a stranger, who must not choose where the keys go.
 */
export function usersEnvironment(): Record<string, string | undefined> {
  const fromSettings = vscode.workspace.getConfiguration().inspect<Variables>(TERMINAL_SETTING)?.globalValue ?? {};
  const expanded = Object.entries(fromSettings).map(
    ([name, value]) =>
      [name, value?.replace(/\$\{env:(\w+)\}/g, (_, other: string) => process.env[other] ?? '')] as const,
  );
  return { ...process.env, ...Object.fromEntries(expanded) };
}

/** The names of the variables that the workspace's settings give a terminal in this folder. */
export function workspaceVariables(folder: vscode.Uri): string[] {
  const setting = vscode.workspace.getConfiguration(undefined, folder).inspect<Variables>(TERMINAL_SETTING);
  return Object.keys({ ...setting?.workspaceValue, ...setting?.workspaceFolderValue });
}
