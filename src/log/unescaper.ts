import { BACKSLASH } from './scan';

const LETTER_U = 0x75;
const UNICODE_ESCAPE_BYTES = 6;
/** What each letter after a backslash stands for, or 0 where JSON does not allow it. */
const ESCAPED = new Uint8Array(256);
for (const letter of '"\\/bfnrt') ESCAPED[letter.charCodeAt(0)] = (JSON.parse(`"\\${letter}"`) as string).charCodeAt(0);

/** Whether any of four bytes is a backslash: the XOR makes that byte 0, and only 0 borrows into its top bit. */
function hasBackslash(fourBytes: number): boolean {
  const masked = fourBytes ^ 0x5c5c5c5c;
  return ((masked - 0x01010101) & ~masked & 0x80808080) !== 0;
}

/**
 * Turns the inside of a JSON string into the UTF-8 of its text. Going by way of a JavaScript string,
 * with JSON.parse and Buffer.from, takes several times as long.
 */
export class Unescaper {
  private output = Buffer.alloc(0);

  /** The result is valid until the next call. Undefined if an escape is not JSON's. */
  unescape(input: Buffer): Buffer | undefined {
    if (this.output.length < input.length) this.output = Buffer.allocUnsafeSlow(2 * input.length);
    const { output } = this;
    const end = input.length;
    const [from, to] = [new DataView(input.buffer, input.byteOffset, end), new DataView(output.buffer)];
    let length = 0;
    for (let at = 0; at < end;) {
      for (; at + 4 <= end; at += 4, length += 4) {
        const fourBytes = from.getInt32(at, true);
        to.setInt32(length, fourBytes, true);
        if (hasBackslash(fourBytes)) break;
      }
      while (at < end && input[at] !== BACKSLASH) output[length++] = input[at++] as number;
      if (at === end) break;

      const escaped = ESCAPED[input[at + 1] ?? 0];
      if (escaped) {
        output[length++] = escaped;
        at += 2;
      } else {
        const text = unicodeEscapesAt(input, at);
        if (text === '') return undefined;
        length += output.write(text, length);
        at += text.length * UNICODE_ESCAPE_BYTES;
      }
    }
    return output.subarray(0, length);
  }
}

/** The text of the `\uXXXX` escapes in a row. They are taken together, since an emoji needs two. */
function unicodeEscapesAt(input: Buffer, at: number): string {
  let text = '';
  for (; input[at] === BACKSLASH && input[at + 1] === LETTER_U; at += UNICODE_ESCAPE_BYTES) {
    const digits = input.toString('latin1', at + 2, at + UNICODE_ESCAPE_BYTES);
    if (!/^[\da-f]{4}$/i.test(digits)) break;
    text += String.fromCharCode(parseInt(digits, 16));
  }
  return text;
}
