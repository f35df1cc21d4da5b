import { version } from '../../package.json';
import { fileFaultOf } from '../log/faults';
import { money } from '../present/figures';
import type { Reading } from '../present/reading';
import { jsonReport } from '../present/reports/json';
import { markdownReport } from '../present/reports/markdown';
import { type Style, terminalReport } from '../present/reports/terminal';
import { tame } from '../present/visible-text';
import * as counted from '../present/words/counts';
import { FILE_FAULTS, whyNoRequests } from '../present/words/faults';
import { PriceList } from '../pricing/rates';
import { readLog } from '../session/log';
import { type Options, parseOptions, USAGE } from './options';

export interface Result {
  status: 0 | 1 | 2;
  output?: string;
  message?: string;
}

export function run(args: string[], style: Style = (_, text) => text): Result {
  let options;
  try {
    options = parseOptions(args);
  } catch (error) {
    return { status: 2, message: `${tame((error as Error).message)}\nSee prefixbreak --help.` };
  }
  if (options === 'help') return { status: 0, output: USAGE };
  if (options === 'version') return { status: 0, output: version };

  try {
    return report(options, style);
  } catch (error) {
    // Left to Node, an error would exit with 1, which a CI gate takes for a break.
    const fault = fileFaultOf(error);
    return { status: 2, message: `${tame(options.log)}: ${fault ? FILE_FAULTS[fault]() : tame(String(error))}` };
  }
}

function report(options: Options, style: Style): Result {
  const reading = readLog(options.log).reading(new PriceList(options.prices), false);
  const reason = whyNoRequests(reading);
  if (reason) return { status: 2, message: `${tame(options.log)}: ${reason}` };

  const forms = {
    terminal: () => terminalReport(reading, style),
    json: () => jsonReport(reading),
    markdown: () => markdownReport(reading, options.excerpts),
  };
  const message = limitPassed(reading, options);
  return { status: message ? 1 : 0, output: forms[options.form](), message };
}

function limitPassed({ totals, broken }: Reading, { failOnBreak, maxWasted }: Options): string | undefined {
  if (failOnBreak && totals.breaks > 0) return `The log has ${counted.breaks(totals.breaks)}.`;
  if (maxWasted === undefined) return undefined;
  if ((totals.wasted ?? 0) > maxWasted)
    return `Breaks wasted ${money(totals.wasted, false, 4)}, and the limit is $${maxWasted}.`;
  const unpriced = broken.filter((request) => request.break.wasted === undefined).length;
  return unpriced > 0
    ? `The cost of ${counted.breaks(unpriced)} is unknown, so the limit cannot be shown to hold. For an unknown model, give --prices.`
    : undefined;
}
