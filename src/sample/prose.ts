const THINGS = [
  'timetable',
  'crew roster',
  'fuel report',
  'tide table',
  'booking',
  'berth plan',
  'cargo list',
  'repair note',
];
const PLACES = ['North Quay', 'Gull Point', 'the old harbour', 'Eider Island', 'the ticket office', 'Saltmarsh pier'];
const DEEDS = ['Check', 'Summarise', 'Confirm', 'Archive', 'Compare', 'Correct', 'Forward'];
const TERMS = [
  'before the first sailing',
  'only when the harbour master asks',
  'and say what you could not verify',
  'without changing the original',
  'if the wind is above force six',
  'and keep the answer short',
  'once the last boat is in',
];

/** Filler about a small ferry company. The same seed gives the same text. */
export class Prose {
  constructor(private state: number) {}

  /** A whole number from 0 to `limit` − 1. */
  below(limit: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * limit);
  }

  oneOf(choices: readonly string[]): string {
    return choices[this.below(choices.length)] ?? '';
  }

  id(prefix: string): string {
    return prefix + Array.from({ length: 12 }, () => this.below(36).toString(36)).join('');
  }

  sentence(): string {
    return `${this.oneOf(DEEDS)} the ${this.oneOf(THINGS)} for ${this.oneOf(PLACES)} ${this.oneOf(TERMS)}.`;
  }

  question(): string {
    return `Is the ${this.oneOf(THINGS)} for ${this.oneOf(PLACES)} up to date?`;
  }

  /** Headings and lists, exactly `length` characters long, ending in a line break. */
  manual(length: number): string {
    let text = '';
    while (text.length < length) {
      text += `## The ${this.oneOf(THINGS)}\n`;
      for (let items = 3 + this.below(6); items > 0; items--) text += `- ${this.sentence()}\n`;
      text += '\n';
    }
    const whole = text.slice(0, text.lastIndexOf('\n', length - 2) + 1);
    return `${whole.padEnd(length - 1, '-')}\n`;
  }

  /** Rows such as a tool would print, about `length` characters of them. */
  table(length: number): string {
    const rows: string[] = [];
    for (let size = 0; size < length; size += (rows.at(-1)?.length ?? 0) + 1) {
      rows.push(`${1000 + this.below(9000)}\t${this.oneOf(PLACES)}\t${this.oneOf(THINGS)}\t${this.below(400)} seats`);
    }
    return rows.join('\n');
  }
}
