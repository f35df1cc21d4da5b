import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { type CustomPrices, readCustomPrices } from '../providers/custom-prices';

export const PRICES_SETTING = 'prefixbreak.prices';

export function configuredPrices(): CustomPrices {
  const { prices, faults } = readCustomPrices(vscode.workspace.getConfiguration().get(PRICES_SETTING));
  if (faults.length > 0) {
    const message = t('Part of the setting prefixbreak.prices is ignored. {0}', faults.join(' '));
    // A workspace's settings may come from a stranger, and a notification turns `[a](b)` into a link.
    void vscode.window.showWarningMessage(message.replaceAll('](', '] ('));
  }
  return prices;
}
