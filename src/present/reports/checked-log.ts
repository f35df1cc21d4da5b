import type { Cause, Habit } from '../../analysis/causes/cause-table';
import { gate, type GateOptions, type GateResult } from '../../assessment/gate';
import { logsOfSession, type SessionLog } from '../../assessment/health';
import type { Reading } from '../../reading/reading';
import { sourceWordsOfItem } from '../source-words';
import * as counted from '../words/counts';
import { whyNoRequests } from '../words/faults';
import { sessionDoubtClause } from '../words/health';
import { leadOf, linesOfReading, outlookSentence, spendingOf } from '../words/list';
import { savingField } from './item-json';
import { wastedField } from './tally-json';

/** A fix of the list that fails the check. */
export interface Fault {
  /** Its number in the plan. */
  step: number | null;
  /** What `--allow` would have to accept. */
  causes: (Cause | Habit)[];
  /** The log that it is in, if that is a sub-agent's. */
  subAgent: string | null;
  lines: number[];
  /** In words: what the step saves, or what the finding lost. */
  amount: string | null;
  /** In dollars, after the steps before it. */
  saving: number | null;
  /** In dollars, for a fault that is no step. */
  wasted: number | null;
  summary: string;
  advice: string;
  /** These are words of the prompt, so only `excerpts` gives them. */
  search: string[] | null;
}

/** What `check` says of one log. This is also its JSON, so fields may be added, but none removed or changed. */
export interface CheckedLog {
  path: string;
  result: 'pass' | 'fail' | 'cannot-judge';
  summary: string;
  faults: Fault[];
}

export interface CheckOptions extends GateOptions {
  /** Without it the result holds no prompt text. */
  excerpts: boolean;
}

export function unjudgedLog(path: string, summary: string): CheckedLog {
  return { path, result: 'cannot-judge', summary, faults: [] };
}

export function checkedLog(path: string, reading: Reading, options: CheckOptions): CheckedLog {
  const reason = whyNoRequests(reading);
  if (reason) return unjudgedLog(path, reason);

  const { faults: failing, lowShare, doubt } = gate(reading, options);
  const why = doubt && doubtClause(doubt, reading);
  if (failing.length === 0 && lowShare === undefined)
    return why ? unjudgedLog(path, `${why}.`) : { path, result: 'pass', summary: passSummary(reading), faults: [] };

  const faults = [...new Set(failing.map(({ log }) => log))].flatMap((log) => faultsIn(log, failing, options.excerpts));
  const percent = (share: number): string => `${Math.floor(share * 1000) / 10}%`;
  const sentences = [
    faults.some(({ step, subAgent }) => step !== null && subAgent === null)
      ? outlookSentence(reading.items, spendingOf(reading))
      : faults.length > 0 && `${faults.length === 1 ? '1 fault' : `${faults.length} faults`} to fix.`,
    lowShare !== undefined &&
      `${percent(lowShare)} of the prompt tokens was read from cache, and --min-read asks for ${percent(options.minRead ?? 0)}.`,
    why && `There may be more: ${why}.`,
  ];
  return { path, result: 'fail', summary: sentences.filter(Boolean).join(' '), faults };
}

function faultsIn({ reading, subAgent }: SessionLog, failing: GateResult['faults'], excerpts: boolean): Fault[] {
  return linesOfReading(reading, excerpts).flatMap((line): Fault[] => {
    const { item, number, amount, advice, remarks } = line;
    const causes = failing.find((fault) => fault.item === item)?.causes;
    if (!causes) return [];
    return [
      {
        step: number ?? null,
        causes,
        subAgent: subAgent?.path ?? null,
        lines: item.lines,
        amount: number ? `saves ${amount.replace('−', '')}` : item.loss.count > 0 ? `${amount} lost` : null,
        saving: number ? savingField([item]) : null,
        wasted: number ? null : wastedField(item.loss),
        summary: leadOf(line),
        advice: [advice, ...remarks].join(' '),
        search: excerpts ? sourceWordsOfItem(item, reading).map(({ text }) => text) : null,
      },
    ];
  });
}

function passSummary(reading: Reading): string {
  const logs = logsOfSession(reading);
  const requests = counted.requests(logs.reduce((sum, log) => sum + log.reading.requests.length, 0));
  const passed = `${requests}, and nothing to fix in their prompts.`;
  const passedOver = [
    ...new Set(logs.flatMap((log) => log.reading.items.flatMap(({ evidence }) => evidence.map(({ cause }) => cause)))),
  ];
  if (passedOver.length > 0) return `${passed} Not counted: ${passedOver.join(', ')}.`;
  const { doubt, subAgent } = logs.find((log) => log.doubt) ?? {};
  return doubt ? `${passed} Note: ${sessionDoubtClause(doubt, reading, subAgent)}.` : passed;
}

function doubtClause(doubt: NonNullable<GateResult['doubt']>, reading: Reading): string {
  if (doubt === 'unexplained')
    return 'much was paid for again, and nothing explains it. `prefixbreak report` shows the text';
  if (doubt === 'not-visible') return 'the cache broke, and the log does not show why';
  return doubt === 'share-unknown'
    ? '--min-read needs usage for every request'
    : sessionDoubtClause(doubt.doubt, reading, doubt.about.subAgent);
}

/** A failure counts before a doubt. */
export function worstResultOf(logs: readonly CheckedLog[]): CheckedLog['result'] {
  return (['fail', 'cannot-judge'] as const).find((worst) => logs.some(({ result }) => result === worst)) ?? 'pass';
}
