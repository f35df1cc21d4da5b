import { VERBATIM_FIELDS } from '../apis';
import { isDataField, isJsonTextField } from '../apis/field-roles';
import { isMedia } from '../apis/media';
import { isModelField, kindOfField, PUBLIC_ENDING, PUBLIC_KEYS, PUBLIC_VALUES } from '../apis/public-names';
import { isObject, type Json, type JsonObject } from '../log/json';
import { redactedModel } from './routes';
import type { Scrambler } from './scrambler';

/** Replaces every key, string and number of a body that no list of public names has. */
export class BodyRedactor {
  /** The parser hands back the same object for a message that it has seen. */
  private readonly done = new WeakMap<JsonObject, JsonObject>();

  constructor(private readonly scrambler: Scrambler) {}

  /** An unknown field at the top is no part of the prompt. It stays only where a producer's mask in it would count. */
  body(body: JsonObject, mayHoldMasks: boolean): JsonObject {
    const fields = Object.entries(body).filter(([key]) => mayHoldMasks || PUBLIC_KEYS.has(key));
    return Object.fromEntries(
      fields.map(([key, value]) =>
        isModelField(key) && typeof value === 'string'
          ? [key, redactedModel(value, this.scrambler)]
          : [this.key(key), this.setting(value, key, body)],
      ),
    );
  }

  items(items: readonly Json[]): Json[] {
    return items.map((item) => this.value(item, '', {}) ?? null);
  }

  /** One of a few words that an API offers, if it is a known one. */
  choice(word: string): string {
    return PUBLIC_VALUES.has(word) ? word : this.withEnding(word, PUBLIC_ENDING.exec(word)?.[0], PUBLIC_VALUES);
  }

  /** Only outside the lists that hold the prompt is a `temperature` sure to be the model's. */
  private setting(value: Json | undefined, key: string, holder: JsonObject): Json | undefined {
    if (typeof value === 'number' && kindOfField(key) === 'limit') return value;
    if (!isObject(value) || VERBATIM_FIELDS.has(key)) return this.value(value, key, holder);
    return Object.fromEntries(
      Object.entries(value).map(([inner, child]) => [this.key(inner), this.setting(child, inner, value)]),
    );
  }

  private value(value: Json | undefined, key: string, holder: JsonObject): Json | undefined {
    if (typeof value === 'string') return this.string(value, key, holder);
    if (typeof value === 'number') return this.scrambler.number(value);
    if (typeof value !== 'object' || value === null) return value;
    return Array.isArray(value) ? this.items(value) : this.object(value);
  }

  private object(object: JsonObject): JsonObject {
    let redacted = this.done.get(object);
    if (!redacted) {
      const fields = Object.entries(object).map(([key, value]) => [this.key(key), this.value(value, key, object)]);
      this.done.set(object, (redacted = Object.fromEntries(fields) as JsonObject));
    }
    return redacted;
  }

  private string(text: string, key: string, holder: JsonObject): string {
    if (isMedia(holder, key, text)) return this.scrambler.media(text);
    if (isJsonTextField(key)) return this.scrambler.jsonText(text);
    const kind = kindOfField(key);
    if (kind === 'choice') return this.choice(text);
    return kind === 'path' ? this.scrambler.parts(text, '/') : this.scrambler.text(text);
  }

  /** An ending such as `_id` decides whether a change in the field is a volatile value. */
  private key(key: string): string {
    if (PUBLIC_KEYS.has(key)) return key;
    return this.withEnding(key, isDataField(key) ? /[._][^._]*$/.exec(key)?.[0] : undefined, PUBLIC_KEYS);
  }

  /** A short name can come out as a public one by chance, and is then scrambled again. */
  private withEnding(name: string, ending = '', taken: ReadonlySet<string>): string {
    let start = name.slice(0, name.length - ending.length);
    do start = this.scrambler.text(start);
    while (taken.has(start + ending));
    return start + ending;
  }
}
