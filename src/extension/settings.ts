import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { CustomPrices } from '../pricing/custom-prices';

export const PRICES_SETTING = 'prefixbreak.prices';

export function configuredPrices(): CustomPrices {
  const prices = CustomPrices.safeParse(vscode.workspace.getConfiguration().get(PRICES_SETTING)).data;
  if (!prices) {
    void vscode.window.showWarningMessage(
      t('The setting prefixbreak.prices is ignored: each model needs "input", "cacheRead" and "output" as numbers.'),
    );
  }
  return prices ?? {};
}
