import { printable, quoted } from '../visible-text';
import * as counted from '../words/counts';
import { type CheckedLog, type Fault, worstResultOf } from './checked-log';
import { safeJson } from './json';
import { firstOf, listOf, type Section, type Span, toned } from './page';
import type { LayOut } from './write';

const MAX_LISTED_LINES = 5;
/** Keeps the Markdown short enough for a pull request. */
const MAX_SHARED_FAULTS = 20;

const RESULTS = {
  pass: { label: 'PASS', tone: 'good' },
  fail: { label: 'FAIL', tone: 'bad' },
  'cannot-judge': { label: 'CANNOT JUDGE', tone: 'warning' },
} as const;

function titleOf({ step, causes, subAgent, lines, amount }: Fault, showPath: (path: string) => string): string {
  const { rows, unlisted } = firstOf(lines, MAX_LISTED_LINES);
  const where = `${subAgent ? `${showPath(subAgent)}, ` : ''}${lines.length === 1 ? 'line' : 'lines'} ${rows.join(', ')}${unlisted > 0 ? ', …' : ''}`;
  return `${step ? `Step ${step}, ` : ''}${causes.join(', ')}: ${counted.requests(lines.length)} (${where})${amount ? `, ${amount}` : ''}`;
}

function sentencesOf({ summary, advice, search }: Fault): string[] {
  return [summary, advice, ...(search?.length ? [`Search your source for: ${search.map(quoted).join(', ')}`] : [])];
}

const resultSpan = (result: CheckedLog['result']): Span => toned(RESULTS[result].tone, RESULTS[result].label);

/** The logs already hold only what `--excerpts` allows. */
export function checkPage(logs: readonly CheckedLog[]): LayOut {
  const [title, worst] = ['Prompt cache check: ', worstResultOf(logs)];
  return ({ isShared }) => {
    const showPath = isShared ? quoted : printable;
    const sections = logs.map(({ path, result, summary, faults }): Section => ({
      blocks: [
        { text: [resultSpan(result), { text: ` ${showPath(path)}: `, fit: 'whole' }, summary] },
        listOf(firstOf(faults, isShared ? MAX_SHARED_FAULTS : Infinity), (fault) => ({
          title: [toned('strong', titleOf(fault, showPath))],
          texts: sentencesOf(fault),
        })),
      ],
    }));
    return {
      title: { text: title + RESULTS[worst].label, size: 'small' },
      answer: [title, resultSpan(worst)],
      sections,
    };
  };
}

export function jsonCheck(logs: readonly CheckedLog[]): string {
  const paths = logs.flatMap(({ path, faults }) => [path, ...faults.flatMap(({ subAgent }) => subAgent ?? [])]);
  return safeJson({ version: 1, result: worstResultOf(logs), logs }, paths);
}
