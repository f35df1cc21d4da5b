import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { type CustomPrices, readCustomPrices } from '../providers/custom-prices';
import { withoutLinks } from './notifications';

export const PRICES_SETTING = 'prefixbreak.prices';

export function configuredPrices(): CustomPrices {
  const { prices, faults } = readCustomPrices(vscode.workspace.getConfiguration().get(PRICES_SETTING));
  if (faults.length > 0) {
    const message = t('Part of the setting prefixbreak.prices is ignored. {0}', faults.join(' '));
    void vscode.window.showWarningMessage(withoutLinks(message));
  }
  return prices;
}
