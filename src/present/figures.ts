import { t } from '@vscode/l10n';
import type { Request, Totals } from '../analysis/model';
import { shareRead } from '../analysis/totals';
import type { Unit } from '../replay/bill';
import { date } from '../util/date';

/** Shown for a figure that the log does not give. Such a figure is never shown as zero. */
export const UNKNOWN = '?';

/** The first number format takes 20 ms to make, which should not hold up the editor's start. */
function numberFormat(options?: Intl.NumberFormatOptions): (value: number) => string {
  let format: Intl.NumberFormat | undefined;
  return (value) => (format ??= new Intl.NumberFormat('en-US', options)).format(value);
}

const grouped = numberFormat();
const compact = numberFormat({ notation: 'compact', maximumSignificantDigits: 3 });
const cents = numberFormat({ minimumFractionDigits: 2, maximumFractionDigits: 2 });
const rates = numberFormat({ minimumFractionDigits: 2, maximumFractionDigits: 4 });

const tilde = (estimated: boolean): string => (estimated ? '~' : '');

export function count(value: number | undefined, estimated = false): string {
  return value === undefined ? UNKNOWN : tilde(estimated) + grouped(value);
}

export function roughCount(value: number, estimated = false): string {
  return tilde(estimated) + compact(Math.round(value)).replace('K', 'k');
}

/** Dollars to the cent, or to a tenth of a cent below $0.10. An estimate starts with `~`. */
export function money(value: number | undefined, estimated = false, digits?: number): string {
  if (value === undefined) return UNKNOWN;
  const places = digits ?? (value > 0 && value < 0.0995 ? 3 : 2);
  if (value > 0 && value < 0.5 / 10 ** places) return `<$${(1 / 10 ** places).toFixed(places)}`;
  return `${tilde(estimated)}$${places === 2 ? cents(value) : value.toFixed(places)}`;
}

/** A plus says that a sum leaves something out. */
export function withPlus(figure: string, isPartial: boolean): string {
  return isPartial && figure !== UNKNOWN ? `${figure}+` : figure;
}

export function costOfRequest({ cost, usage, failed }: Request): string {
  if (!usage) return UNKNOWN;
  if (cost === undefined) return t('unpriced');
  const lacksOutput = usage.output === undefined && usage.billed === undefined && !failed;
  return withPlus(money(cost, usage.source === 'estimated'), lacksOutput);
}

export function costOfAll({ cost, estimated, unknown, unpriced, withoutOutput }: Totals, digits?: number): string {
  if (cost === undefined) return unpriced > 0 ? t('unpriced') : UNKNOWN;
  return withPlus(money(cost, estimated > 0, digits), unknown + unpriced + withoutOutput > 0);
}

export function rate(dollarsPerMillion: number): string {
  return `$${rates(dollarsPerMillion)}/M`;
}

/** Dollars where the model has a price, else tokens. */
export function loss(wasted: number | undefined, tokens: number | undefined, estimated: boolean): string {
  if (wasted !== undefined || tokens === undefined) return money(wasted, estimated);
  return t('{0} tokens', roughCount(tokens, estimated));
}

export function amountIn(unit: Unit, amount: number): string {
  return unit === 'tokens' ? t('{0} tokens', roughCount(amount)) : money(amount);
}

export function duration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  const parts: [number, (amount: number) => string][] = [
    [Math.floor(seconds / 86400), (amount) => t('{0} d', amount)],
    [Math.floor(seconds / 3600) % 24, (amount) => t('{0} h', amount)],
    [Math.floor(seconds / 60) % 60, (amount) => t('{0} min', amount)],
    [seconds % 60, (amount) => t('{0} s', amount)],
  ];
  const first = parts.findIndex(([amount]) => amount > 0);
  if (first < 0) return t('{0} s', 0);
  return parts
    .slice(first, first + 2)
    .flatMap(([amount, spell]) => (amount > 0 ? [spell(amount)] : []))
    .join(' ');
}

export function fileSize(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${['B', 'kB', 'MB', 'GB'][power]}`;
}

/** The local time of day. */
export function clock(time: number | undefined): string {
  return time === undefined ? '' : new Date(time).toTimeString().slice(0, 8);
}

export function dateAndClock(time: number | undefined): string {
  return time === undefined ? '' : `${date(time)} ${clock(time)}`;
}

export function percentRead(totals: Totals): string | undefined {
  const share = shareRead(totals);
  return share === undefined ? undefined : `${tilde(totals.estimated > 0)}${Math.round(100 * share)}%`;
}
