import { type Cipher as BlockCipher, createCipheriv } from 'node:crypto';
import { Alphabets, type Letter } from './alphabets';

export const KEY_BYTES = 32;

/** What to do with one UTF-16 unit of a text. Unmarked, it is replaced within its own alphabet. */
export const Mark = {
  keep: 1,
  /** It is part of an id, a number or a time, which may change while the words after it stay. */
  value: 2,
  /** It starts a number in JSON, where a 0 would be no number. */
  firstDigit: 3,
  base64: 4,
} as const;

/** The last 16 letters and digits, a byte each, as one block for AES. */
type Context = [number, number, number, number];
const BLOCK_BYTES = 16;
const noContext = (): Context => [0, 0, 0, 0];

function shiftIn(context: Context, codePoint: number): void {
  context[3] = (context[3] << 8) | (context[2] >>> 24);
  context[2] = (context[2] << 8) | (context[1] >>> 24);
  context[1] = (context[1] << 8) | (context[0] >>> 24);
  context[0] = (context[0] << 8) | (codePoint < 128 ? codePoint : 128 + (codePoint % 127));
}

/** One call to AES serves this many characters. */
const BATCH = 4096;
const ROUNDS = 3;
const LINE_FEED = 10;
const isDigit = (codePoint: number): boolean => codePoint >= 48 && codePoint <= 57;

/**
 * Replaces each character with another of its alphabet. The choice depends on the key and on the 16 letters and digits
 * before it. So two texts still first differ at the same character, and are equal again soon after their originals are,
 * while one word comes out differently in each new context.
 */
export class Cipher {
  private readonly aes: BlockCipher;
  private readonly alphabets: Alphabets;
  private readonly firstDigits: Map<number, Letter>;
  private readonly base64: Map<number, Letter>;
  private readonly contexts = new Int32Array(BATCH * 4);
  private waiting: { at: number; letter: Letter }[] = [];

  constructor(
    key: Buffer,
    private readonly restartsAtLines: boolean,
  ) {
    // Each block is a separate input to a keyed function, which is the one right use of ECB.
    this.aes = createCipheriv('aes-256-ecb', key, null).setAutoPadding(false);
    this.alphabets = new Alphabets(key);
    this.firstDigits = this.alphabets.ofAscii(/[1-9]/);
    this.base64 = this.alphabets.ofAscii(/[A-Za-z\d+/]/);
  }

  scramble(text: string, marks: Uint8Array): string {
    const output = Buffer.from(text, 'utf16le');
    // A letter does not depend on the values before it, so that the words after a changed value stay the same.
    let [forLetters, forDigits] = [noContext(), noContext()];
    let beforeValue: Context | undefined;
    for (let at = 0, codePoint: number; at < text.length; at += codePoint > 0xffff ? 2 : 1) {
      codePoint = text.codePointAt(at) as number;
      const mark = marks[at];
      if (mark === Mark.value) beforeValue ??= [...forLetters];
      else if (beforeValue) [forLetters, beforeValue] = [beforeValue, undefined];
      if (codePoint === LINE_FEED && this.restartsAtLines) [forLetters, forDigits] = [noContext(), noContext()];

      const letter = this.letterOf(codePoint, mark);
      if (!letter) continue;
      this.contexts.set(isDigit(codePoint) ? forDigits : forLetters, this.waiting.length * 4);
      if (this.waiting.push({ at, letter }) === BATCH) this.replaceWaiting(output);
      shiftIn(forLetters, codePoint);
      shiftIn(forDigits, codePoint);
    }
    this.replaceWaiting(output);
    return output.toString('utf16le');
  }

  private letterOf(codePoint: number, mark: number | undefined): Letter | null | undefined {
    if (mark === Mark.keep) return undefined;
    if (mark === Mark.firstDigit) return this.firstDigits.get(codePoint);
    return (mark === Mark.base64 && this.base64.get(codePoint)) || this.alphabets.letterOf(codePoint);
  }

  private replaceWaiting(output: Buffer): void {
    const random = this.aes.update(new Uint8Array(this.contexts.buffer, 0, this.waiting.length * BLOCK_BYTES));
    this.waiting.forEach(({ at, letter }, block) => {
      const { codePoints, shuffled } = letter.alphabet;
      let { index } = letter;
      for (let round = 0; round < ROUNDS; round++) {
        const shift = random.readUInt32LE(block * BLOCK_BYTES + round * 4) >>> 2;
        index = shuffled[(index + shift) % shuffled.length] as number;
      }
      const codePoint = codePoints[index] as number;
      if (codePoint > 0xffff) output.write(String.fromCodePoint(codePoint), at * 2, 'utf16le');
      else output.writeUInt16LE(codePoint, at * 2);
    });
    this.waiting = [];
  }
}
