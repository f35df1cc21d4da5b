import { isObject, type Json, type JsonPath } from '../log/json';

const NAMES =
  'api[_-]?key|authorization(?:_token)?|(?:access|auth|refresh|session)[_-]?token|secret(?:_access)?(?:[_-]?key)?|password';
const SECRET_FIELD = new RegExp(`(?:${NAMES}|headers|cookie)$`, 'i');

/** Keys known by their prefix, and any long value after a telling name. Group 1 is kept. */
const SECRET_TEXT = [
  /\b(sk-|gh[pousr]_|github_pat_|xox[abprs]-|AKIA|AIza|eyJ)[\w.-]{16,}/g,
  new RegExp(`((?:${NAMES})\\\\?["']?\\s?[:=]\\s?\\\\?["']?(?:Bearer |Basic )?|Bearer )[\\w.~+/=-]{12,}`, 'gi'),
];

const DOT = '•';

/** Covers credentials dot for dot, so that every position in the text still holds. */
export function withoutSecrets(text: string): string {
  return SECRET_TEXT.reduce(
    (rest, pattern) => rest.replace(pattern, (found, kept: string) => kept.padEnd(found.length, DOT)),
    text,
  );
}

const MAX_TOKEN_LENGTH = 4096;
/** Enough for the name before a token, or for the start of one to be known. */
const CONTEXT = 64;

/** A piece of a text, with the credentials covered that it cuts through. */
export function sliceWithoutSecrets(text: string, from: number, to: number): string {
  const start = Math.max(0, from - MAX_TOKEN_LENGTH, text.lastIndexOf('\n', from) - CONTEXT);
  return withoutSecrets(text.slice(start, to + CONTEXT)).slice(from - start, to - start);
}

function isSecretField(key: string | number | undefined): boolean {
  return typeof key === 'string' && SECRET_FIELD.test(key);
}

/** A schema may describe a parameter called `password`, and that is no secret. */
const SCHEMA_FIELDS = new Set(['input_schema', 'parameters']);

export function isSecretPath(path: JsonPath): boolean {
  return isSecretField(path.find((step) => isSecretField(step) || SCHEMA_FIELDS.has(String(step))));
}

/** A copy with credentials covered: in any text, and in whatever sits under a telling field name. */
export function jsonWithoutSecrets(value: Json, place: 'open' | 'secret' | 'schema' = 'open'): Json {
  if (typeof value === 'string') return place === 'secret' ? DOT.repeat(value.length) : withoutSecrets(value);
  if (Array.isArray(value)) return value.map((item) => jsonWithoutSecrets(item, place));
  if (!isObject(value)) return value;
  const placeOf = (key: string): typeof place =>
    place !== 'open' ? place : SCHEMA_FIELDS.has(key) ? 'schema' : isSecretField(key) ? 'secret' : 'open';
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => [key, jsonWithoutSecrets(child ?? null, placeOf(key))]),
  );
}
