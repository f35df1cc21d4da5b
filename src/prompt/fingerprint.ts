import { hash } from 'node:crypto';
import { isSameJson, type Json } from '../util/json';

export interface Fingerprint {
  readonly key: number;
  /** In UTF-8. */
  readonly bytes: number;
}

const scratch = Buffer.allocUnsafeSlow(1024 * 1024);
const REPLACEMENT = Buffer.from('\ufffd');

/**
 * A conversation's newest block comes twice, first with a breakpoint and then without. Finding it among the latest
 * blocks is faster than hashing it again.
 */
const recent: { value: Json; salt: string; fingerprint: Fingerprint }[] = [];
const RECENT = { count: 16, minBytes: 512, maxBytes: 1024 * 1024 };

/** 52 bits of a SHA-1, which processors have instructions for. */
export function keyOf(content: string | Buffer): number {
  return parseInt(hash('sha1', content).slice(0, 13), 16);
}

/** Equal for values with equal JSON. */
export function fingerprint(value: Json, salt = ''): Fingerprint {
  for (const known of recent) if (known.salt === salt && isSameJson(known.value, value)) return known.fingerprint;
  const made = fingerprintOfText(salt + spelledOut(value));
  const isWorthKeeping = made.bytes >= RECENT.minBytes && made.bytes <= RECENT.maxBytes;
  if (isWorthKeeping && recent.unshift({ value, salt, fingerprint: made }) > RECENT.count) recent.pop();
  return made;
}

/** A length stands before each string, since escaping it costs more than hashing it. */
function spelledOut(value: Json | undefined): string {
  if (typeof value === 'string') return `${value.length}"${value}`;
  if (typeof value !== 'object' || value === null) return `${value ?? null},`;
  let text = '';
  if (Array.isArray(value)) {
    for (const item of value) text += spelledOut(item);
    return `[${text}]`;
  }
  for (const key in value) text += `${key.length}:${key}${spelledOut(value[key])}`;
  return `{${text}}`;
}

function fingerprintOfText(text: string): Fingerprint {
  const utf8 = text.length * 3 <= scratch.length ? scratch.subarray(0, scratch.write(text)) : Buffer.from(text);
  // UTF-8 spells every half of an emoji alike.
  const mayHaveHalves = utf8.length > text.length && utf8.includes(REPLACEMENT);
  return { key: keyOf(mayHaveHalves ? JSON.stringify(text) : utf8), bytes: utf8.length };
}
