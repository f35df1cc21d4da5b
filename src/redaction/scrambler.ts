import { LRUCache } from 'lru-cache';
import { tryParse } from '../log/json';
import { isPlaceholder } from '../log/placeholders';
import { Cipher } from './cipher';
import { marksOfMedia, marksOfNumber, marksOfProse } from './marks';

export interface ScrambleOptions {
  /** If set, equal lines stay equal wherever they are. If not, two texts that differ only in line breaks still do. */
  restartsAtLines: boolean;
  keepsCauseWords: boolean;
}

const JSON_SCALAR = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
/** One UTF-16 unit, as a string in JSON spells it. */
const JSON_UNIT = /\\u.{4}|\\.|[^]/g;
const REMEMBERED_CHARACTERS = 16 * 1024 * 1024;

/** Scrambles each kind of text under one key. Equal texts stay equal, and different ones stay different. */
export class Scrambler {
  private readonly cipher: Cipher;
  private readonly texts = new LRUCache<string, string>({
    maxSize: REMEMBERED_CHARACTERS,
    sizeCalculation: (text) => text.length + 64,
    memoMethod: (text) => this.cipher.scramble(text, marksOfProse(text, this.options.keepsCauseWords)),
  });

  constructor(
    key: Buffer,
    private readonly options: ScrambleOptions,
  ) {
    this.cipher = new Cipher(key, options.restartsAtLines);
  }

  text(text: string): string {
    return isPlaceholder(text) ? text : this.texts.memo(text);
  }

  /** For a list in one string, whose parts must stay equal wherever they stand. */
  parts(list: string, separator: string): string {
    return list
      .split(separator)
      .map((part) => this.text(part))
      .join(separator);
  }

  media(data: string): string {
    return isPlaceholder(data) ? data : this.cipher.scramble(data, marksOfMedia(data));
  }

  /**
   * Scrambles again until the digits survive a round trip through JSON, which 1.50 would not. That keeps the length,
   * and keeps different numbers different.
   */
  number(number: number): number {
    let digits = String(number);
    if (!Number.isFinite(number)) return number;
    do digits = this.digits(digits);
    while (String(Number(digits)) !== digits);
    return Number(digits);
  }

  /** JSON in a string stays JSON, and each key and value comes out the same in any order and spelling. */
  jsonText(json: string): string {
    if (tryParse(json) === undefined) return this.text(json);
    return json.replace(JSON_SCALAR, (scalar) => (scalar[0] === '"' ? this.jsonString(scalar) : this.digits(scalar)));
  }

  private digits(number: string): string {
    return this.cipher.scramble(number, marksOfNumber(number));
  }

  private jsonString(literal: string): string {
    const scrambled = this.text(JSON.parse(literal) as string);
    let at = 0;
    const respelled = literal.slice(1, -1).replace(JSON_UNIT, (spelling) => {
      const unit = scrambled.charAt(at++);
      if (spelling.startsWith('\\u')) return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
      return spelling.length > 1 ? spelling : unit;
    });
    return `"${respelled}"`;
  }
}
