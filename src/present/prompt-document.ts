import { AT_KEY, type Position } from '../analysis/model';
import { jsonWithoutSecrets } from '../secrets/secrets';
import { asString, dig, isObject, type Json, type JsonObject, type JsonPath } from '../log/json';
import { canonical } from '../prompt/canonical';
import { SEGMENTS } from '../prompt/dialect';
import { withMediaDigests } from '../prompt/media';
import { type Part, type Prompt, toolNameOf } from '../prompt/prompt';
import { nameFromLog, revealed, tame } from './visible-text';

/** Prompts are full of Markdown, so a heading must not look like one of its. */
const RULE = '━━ ';
const MAX_COLUMN = 400;
const KEPT_LEAD = 40;

/** A prompt in cache order, for reading and for the diff editor. It has only `\n` for line breaks. */
export interface PromptDocument {
  text: string;
  /** One for each block, through all segments. */
  headings: { offset: number; path: string }[];
  /** The character asked for, as UTF-16 offsets into `text`. Empty at the end of a line. */
  mark: { start: number; end: number } | undefined;
}

/**
 * Markers and message numbers are left out of the text: they move on every request, and the diff
 * would show them as changes.
 */
export function promptDocument(prompt: Prompt, target?: Position): PromptDocument {
  const writer = new Writer();
  const headings: PromptDocument['headings'] = [];
  const section = (heading: string, value: Json, segment: Position['segment'], block = 0): number =>
    writer.section(heading, value, target?.segment === segment && target.block === block ? target : undefined);

  section('model', prompt.model ?? '', 'model');
  for (const segment of SEGMENTS) {
    if (segment === 'system' && target?.segment === 'billing' && prompt.billing) {
      section('billing header', canonical(prompt.billing.raw), 'billing');
    }
    if (segment === 'messages') section('settings', prompt.settings, 'settings');
    const parts = prompt.parts(segment);
    parts.forEach((part, block) => {
      const value = canonical(part.raw);
      const heading = segment === 'tools' ? `tool · ${toolNameOf(part)}` : headingOf(part, value);
      headings.push({ offset: section(heading, value, segment, block), path: part.itemPath });
    });
    // The other side has a block where this one's segment has ended.
    if (target?.segment === segment && target.block >= parts.length) writer.markHere();
  }
  return { text: writer.text, headings, mark: writer.mark() };
}

function headingOf({ role = 'system', path }: Part, value: JsonObject): string {
  const field = /\.(\w+)$/.exec(path)?.[1];
  const kind = field && field !== 'content' ? field : asString(value.type);
  return kind === 'text' || kind === undefined ? role : `${role} · ${kind}`;
}

class Writer {
  text = '';
  private marked: number | undefined;

  /** Returns where the heading ends. */
  section(heading: string, value: Json, target: Position | undefined): number {
    if (this.text) this.text += '\n';
    const isWholeBlock = target?.inner.length === 0 && isObject(value);
    if (isWholeBlock) this.markHere(RULE.length);
    this.text += RULE + nameFromLog(heading);
    const headingEnd = this.text.length;
    this.text += '\n';
    const shown = jsonWithoutSecrets(withMediaDigests(value));
    const path = isWholeBlock ? undefined : target?.inner;
    if (isObject(shown)) this.fields(shown, path, target?.index ?? 0);
    else {
      this.value(shown, path, target?.index ?? 0, '', false);
      this.text += '\n';
    }
    return headingEnd;
  }

  markHere(ahead = 0): void {
    this.marked = this.text.length + ahead;
  }

  mark(): PromptDocument['mark'] {
    const start = this.marked;
    if (start === undefined) return undefined;
    const [character = ''] = /^(?:⟨U\+\w+⟩|.)/u.exec(this.text.slice(start, start + 16)) ?? [];
    return { start, end: start + character.length };
  }

  /** A block's own fields, one after another. The text of a text block stands alone. */
  private fields(block: JsonObject, path: JsonPath | undefined, index: number): void {
    if (path) this.markHere();
    for (const [key, value = null] of Object.entries(block)) {
      const rest = descend(path, key);
      if (key === 'type' && !rest) continue;
      const isResultText = key === 'content' && Array.isArray(value) && value.every((item) => isPlainText(item));
      if (isResultText && value.length === 1) {
        this.text += 'content:\n';
        if (rest) this.markHere();
        this.value(dig(value, 0, 'text') ?? '', descend(descend(rest, 0), 'text'), index, '', false);
      } else {
        if (key !== 'text') this.text += `${tame(key)}: `;
        this.value(value, rest, index, '', false);
      }
      this.text += '\n';
    }
  }

  /** Like indented JSON, but strings keep their line breaks. `path` leads on to the target, if it is in here. */
  private value(value: Json, path: JsonPath | undefined, index: number, indent: string, inQuotes: boolean): void {
    // A path may lead to a key that only the other side has. The nearest thing to it is marked.
    if (path) this.markHere();
    if (typeof value === 'string') {
      const quote = inQuotes ? '"' : '';
      const split = path ? Math.max(0, index) : 0;
      this.text += quote + withShortLastLine(revealed(value.slice(0, split)));
      if (path) this.markHere();
      this.text += revealed(value.slice(split)) + quote;
      return;
    }
    const children: [string | number, Json | undefined][] = Array.isArray(value)
      ? [...value.entries()]
      : isObject(value)
        ? Object.entries(value)
        : [];
    if (children.length === 0) {
      this.text += JSON.stringify(value);
      return;
    }
    this.text += Array.isArray(value) ? '[' : '{';
    for (const [step, child = null] of children) {
      const rest = descend(path, step);
      this.text += `\n${indent}  `;
      const keyStart = this.text.length;
      if (typeof step === 'string') this.text += `${tame(revealed(step))}: `;
      this.value(child, rest, index, `${indent}  `, true);
      if (rest?.length === 0 && index === AT_KEY) this.markHere(keyStart - this.text.length);
    }
    this.text += `\n${indent}${Array.isArray(value) ? ']' : '}'}`;
  }
}

/** The two sides of a diff wrap at different widths, and far into one line they would drift screens apart. */
function withShortLastLine(lead: string): string {
  if (lead.length - lead.lastIndexOf('\n') <= MAX_COLUMN) return lead;
  const kept = Array.from(lead.slice(-2 * KEPT_LEAD))
    .slice(-KEPT_LEAD)
    .join('');
  const cut = lead.length - kept.length + kept.indexOf(' ') + 1;
  return `${lead.slice(0, cut)}↩\n${lead.slice(cut)}`;
}

function descend(path: JsonPath | undefined, step: string | number): JsonPath | undefined {
  return path?.[0] === step ? path.slice(1) : undefined;
}

function isPlainText(block: Json): boolean {
  return isObject(block) && typeof block.text === 'string' && Object.keys(block).length === 2;
}
