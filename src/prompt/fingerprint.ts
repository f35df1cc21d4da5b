import { hash } from 'node:crypto';
import { isPlaceholder } from '../log/placeholders';
import type { Json } from '../log/json';

export interface Fingerprint {
  key: number;
  /** In UTF-8. */
  bytes: number;
  hasPlaceholder: boolean;
}

const scratch = Buffer.allocUnsafe(256 * 1024);
const REPLACEMENT = Buffer.from('\ufffd');

/** 52 bits of a SHA-1, which processors have instructions for. */
export function keyOf(content: string | Buffer): number {
  return parseInt(hash('sha1', content).slice(0, 13), 16);
}

/** Equal for values with equal JSON. A length stands before each string, since escaping it costs more than hashing it. */
export function fingerprint(value: Json, salt = ''): Fingerprint {
  let text = salt;
  let hasPlaceholder = false;
  const add = (item: Json | undefined): void => {
    if (typeof item === 'string') {
      text += `${item.length}"${item}`;
      hasPlaceholder ||= isPlaceholder(item);
    } else if (Array.isArray(item)) {
      text += '[';
      for (const child of item) add(child);
      text += ']';
    } else if (typeof item === 'object' && item !== null) {
      text += '{';
      for (const key in item) {
        text += `${key.length}:${key}`;
        add(item[key]);
      }
      text += '}';
    } else text += `${item ?? null},`;
  };
  add(value);
  const utf8 = text.length * 3 <= scratch.length ? scratch.subarray(0, scratch.write(text)) : Buffer.from(text);
  // UTF-8 spells every half of an emoji alike.
  const key = keyOf(utf8.includes(REPLACEMENT) ? JSON.stringify(text) : utf8);
  return { key, bytes: utf8.length, hasPlaceholder };
}
