import { AT_KEY, type Position } from '../analysis/model';
import { withMediaDigests } from '../apis/media';
import { type Segment, SEGMENTS } from '../apis/terms';
import { canonicalOf, type Prompt, type PromptBlock, toolNameOf } from '../prompt/prompt';
import { jsonWithoutSecrets, withoutSecrets } from '../secrets/secrets';
import { asString, dig, isObject, type Json, type JsonObject, type JsonPath } from '../util/json';
import { remembered } from '../util/maps';
import { characterAt, type MarkedText, type PromptText, type TextRange } from './marked-text';
import { nameFromLog, printable, withInvisiblesShown } from './visible-text';

/** Starts each block's heading. Prompts are full of Markdown, so `#` would be mistaken for their own text. */
export const RULE = '━━ ';

/** What a position leads to. It is 'nothing' for a block, key or element that only the other side of a diff has. */
type Found = 'block' | 'key' | 'value' | 'nothing';

export interface LocatedDocument extends MarkedText {
  found: Found;
  /** The key that the position's path ends in, if it is written. */
  key: TextRange | undefined;
  /** The block that the mark is in, from its heading on. Where a block is missing, the place for it. */
  block: TextRange;
}

/** `order` is that in which the host reads the segments. */
export function promptDocument(prompt: Prompt, order: readonly Segment[]): PromptText {
  const { text, headings } = write(prompt, order, undefined);
  return { text, headings };
}

/** The fields of an object one below the other, as in a prompt. Its credentials must be covered already. */
export function fieldsText(object: JsonObject): string {
  const writer = new Writer();
  writer.fields(object, undefined, 0);
  return writer.text;
}

/** Marks a block's heading, a key, or one character of a value. */
export function promptDocumentAt(prompt: Prompt, order: readonly Segment[], target: Position): LocatedDocument {
  const { text, headings, block, marked, markedKey: key } = write(prompt, order, target);
  const { found, start, end } = marked ?? { found: 'nothing', start: block.start, end: block.start };
  return { text, headings, block, key, found, mark: found === 'value' ? characterAt(text, start) : { start, end } };
}

/**
 * Writes a prompt as text, and finds `target` in it. Breakpoints and message numbers are left out: they move on every
 * request, and the diff would show them as changes.
 */
function write(prompt: Prompt, order: readonly Segment[], target: Position | undefined): Writer {
  const writer = new Writer();
  const section = (heading: string, value: Json, segment: Position['segment'], block = 0): number =>
    writer.section(heading, value, target?.segment === segment && target.block === block ? target : undefined);

  section('model', prompt.model ?? '', 'model');
  const headings = new Map<Segment, PromptText['headings']>();
  for (const segment of order) {
    if (segment === 'system' && target?.segment === 'billing' && prompt.billing) {
      section('billing header', canonicalOf(prompt.billing), 'billing');
    }
    if (segment === 'messages') section('settings', prompt.settings, 'settings');
    const parts = prompt.blocks(segment);
    const own = parts.map((part, block) => {
      const value = canonicalOf(part);
      const heading = segment === 'tools' ? `tool · ${toolNameOf(part)}` : headingOf(part, value);
      return { offset: section(heading, value, segment, block), path: part.itemPath };
    });
    headings.set(segment, own);
    if (target?.segment === segment && target.block >= parts.length) {
      writer.block = { start: writer.text.length, end: writer.text.length };
    }
  }
  // Blocks have the same numbers on every host.
  writer.headings = SEGMENTS.flatMap((segment) => headings.get(segment) ?? []);
  return writer;
}

function headingOf({ role = 'system', path }: PromptBlock, value: JsonObject): string {
  const field = /\.(\w+)$/.exec(path)?.[1];
  const kind = field && field !== 'content' ? field : asString(value.type);
  return kind === 'text' || kind === undefined ? role : `${role} · ${kind}`;
}

class Writer {
  text = '';
  headings: PromptText['headings'] = [];
  /** Where the target's block, the target itself and its key were written. */
  block: TextRange = { start: 0, end: 0 };
  marked: (TextRange & { found: Found }) | undefined;
  markedKey: TextRange | undefined;
  private readonly shownHeadings = new Map<string, string>();

  /** Returns where the heading ends. */
  section(heading: string, value: Json, target: Position | undefined): number {
    const start = this.text.length;
    const isWholeBlock = target?.inner.length === 0 && isObject(value);
    this.text += RULE + remembered(this.shownHeadings, heading, () => nameFromLog(heading));
    if (isWholeBlock) this.mark('block', start + RULE.length);
    const headingEnd = this.text.length;
    this.text += '\n';
    const shown = jsonWithoutSecrets(withMediaDigests(value));
    const path = isWholeBlock ? undefined : target?.inner;
    if (isObject(shown)) this.fields(shown, path, target?.index ?? 0);
    else {
      this.value(shown, path, target?.index ?? 0, '', false);
      this.text += '\n';
    }
    this.text += '\n';
    if (target) this.block = { start, end: this.text.length };
    return headingEnd;
  }

  /** Marks from `start` to the end of what has been written. The first mark counts. */
  private mark(found: Found, start = this.text.length): void {
    this.marked ??= { found, start, end: this.text.length };
  }

  /** Writes a block's fields one below the other. A `text` field is written without its key. */
  fields(block: JsonObject, path: JsonPath | undefined, index: number): void {
    for (const [key, value = null] of Object.entries(block)) {
      const rest = descend(path, key);
      if (key === 'type' && !rest) continue;
      if (key !== 'text') this.key(key, rest, index);
      const isResultText = key === 'content' && Array.isArray(value) && value.every((item) => isPlainText(item));
      if (isResultText && value.length === 1) {
        const inText = descend(descend(rest, 0), 'text');
        this.text += '\n';
        // The path may end at the list or at its one element, of which only the text is written.
        if (rest && !inText && dig(value, ...rest) !== undefined) this.mark('value');
        this.value(dig(value, 0, 'text') ?? '', inText, index, '', false);
      } else {
        if (key !== 'text') this.text += ' ';
        this.value(value, rest, index, '', false);
      }
      this.text += '\n';
    }
  }

  private key(key: string, path: JsonPath | undefined, index: number): void {
    const start = this.text.length;
    this.text += printable(withInvisiblesShown(withoutSecrets(key)));
    if (path?.length === 0) this.markedKey = { start, end: this.text.length };
    if (path?.length === 0 && index === AT_KEY) this.mark('key', start);
    this.text += ':';
  }

  /** Like indented JSON, but strings keep their line breaks. `path` leads on to the target, if it is in here. */
  private value(value: Json, path: JsonPath | undefined, index: number, indent: string, inQuotes: boolean): void {
    if (typeof value === 'string') {
      const quote = inQuotes ? '"' : '';
      const split = path ? Math.max(0, index) : 0;
      this.text += quote + withInvisiblesShown(value.slice(0, split));
      if (path) this.mark('value');
      this.text += withInvisiblesShown(value.slice(split)) + quote;
      return;
    }
    if (path?.length === 0) this.mark('value');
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
      if (typeof step === 'string') {
        this.key(step, rest, index);
        this.text += ' ';
      }
      this.value(child, rest, index, `${indent}  `, true);
    }
    this.text += `\n${indent}${Array.isArray(value) ? ']' : '}'}`;
  }
}

function descend(path: JsonPath | undefined, step: string | number): JsonPath | undefined {
  return path?.[0] === step ? path.slice(1) : undefined;
}

function isPlainText(block: Json): boolean {
  return isObject(block) && typeof block.text === 'string' && Object.keys(block).length === 2;
}
