import type { Headline } from '../words/headlines';

/** Colours a text, or returns it as it is where the output is not a terminal. */
export type Style = (format: 'bold' | 'dim' | 'yellow', text: string) => string;

export function widest(texts: readonly string[]): number {
  return texts.reduce((width, text) => Math.max(width, text.length), 0);
}

export function headlinesLine(headlines: readonly Headline[], style: Style): string {
  return headlines
    .map(({ topic, figure, label }) => `${style(topic === 'lost' ? 'yellow' : 'bold', figure)} ${label}`)
    .join('   ');
}

interface ListedFinding {
  loss: string;
  times: string;
  /** The first goes beside the figures, and the others below it. */
  lines: string[];
}

/** A list of findings, with their losses and their counts in two columns. */
export function findingColumns(findings: readonly ListedFinding[], style: Style): string[] {
  const lossWidth = widest(findings.map(({ loss }) => loss));
  const timesWidth = widest(findings.map(({ times }) => times));
  const indent = ' '.repeat(lossWidth + timesWidth + 6);
  return findings.flatMap(({ loss, times, lines: [first, ...rest] }) => [
    `  ${style('yellow', loss.padStart(lossWidth))}  ${times.padStart(timesWidth)}  ${first}`,
    ...rest.map((line) => indent + line),
  ]);
}
