import { t } from '@vscode/l10n';
import { count } from '../figures';

export const breaks = (amount: number): string => (amount === 1 ? t('1 break') : t('{0} breaks', count(amount)));
export const requests = (amount: number): string => (amount === 1 ? t('1 request') : t('{0} requests', count(amount)));
export const messages = (amount: number): string => (amount === 1 ? t('1 message') : t('{0} messages', count(amount)));
export const badLines = (amount: number): string =>
  amount === 1 ? t('1 line could not be read') : t('{0} lines could not be read', count(amount));
