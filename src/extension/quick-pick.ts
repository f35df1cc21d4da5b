import * as vscode from 'vscode';
import type { PickItem } from '../present/view/picks';

/** A view that is still loading takes the focus when it is done, which would dismiss a list. */
const STAY_OPEN = { ignoreFocusOut: true };

/** VS Code would draw `$(name)` as an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll('$(', '$\u2060(');
}

export function quickPickItemOf({
  value,
  label,
  description,
  detail,
}: PickItem): vscode.QuickPickItem & { value: string } {
  return {
    value,
    label: withoutIcons(label),
    description: withoutIcons(description),
    detail: detail && withoutIcons(detail),
  };
}

export function pickOne<Item extends vscode.QuickPickItem>(
  items: Item[],
  options: vscode.QuickPickOptions,
): Thenable<Item | undefined> {
  return vscode.window.showQuickPick(items, {
    ...STAY_OPEN,
    ...options,
    title: options.title && withoutIcons(options.title),
  });
}

/**
 * A quick pick that starts with `first`, and asks `search` for more as the user types. A log can have too many entries
 * to list them all.
 */
export function pickBySearch(
  { title, placeholder }: { title: string; placeholder: string },
  first: PickItem[],
  search: (text: string) => Promise<PickItem[]>,
): Promise<string | undefined> {
  const quickPick = vscode.window.createQuickPick<ReturnType<typeof quickPickItemOf>>();
  Object.assign(quickPick, STAY_OPEN, {
    title: withoutIcons(title),
    placeholder,
    matchOnDescription: true,
    matchOnDetail: true,
    items: first.map(quickPickItemOf),
  });
  const known = new Set(first.map(({ value }) => value));
  quickPick.onDidChangeValue(async (text) => {
    const more = (await search(text)).filter(({ value }) => !known.has(value));
    if (text === quickPick.value && more.length > 0) quickPick.items = [...first, ...more].map(quickPickItemOf);
  });
  return new Promise((resolve) => {
    quickPick.onDidAccept(() => {
      resolve(quickPick.selectedItems[0]?.value);
      quickPick.hide();
    });
    quickPick.onDidHide(() => {
      resolve(undefined);
      quickPick.dispose();
    });
    quickPick.show();
  });
}
