import { hash } from 'node:crypto';
import { VERBATIM_FIELDS } from '../apis';
import { isObject, type Json, type JsonObject, sortedJson } from '../util/json';
import { objectOfEntries } from '../util/key-order';
import { remembered } from '../util/maps';

/**
 * A recorder that stores a body as parsed data sorts its keys, and other cassettes beside it may hold the text that was
 * sent. That is no change in the prompt. So where either of two equal values was sorted, the later takes the earlier's
 * order. Two bodies that are both as they were sent keep theirs.
 */
export class KeyOrders {
  private readonly first = new Map<string, { value: JsonObject; wasSorted: boolean }>();

  aligned(holder: JsonObject, wasSorted: boolean): JsonObject {
    const align = (value: Json | undefined, key = ''): Json | undefined => {
      if (Array.isArray(value)) return value.map((item) => align(item) ?? null);
      if (!isObject(value)) return value;
      if (!VERBATIM_FIELDS.has(key)) return this.aligned(value, wasSorted);
      const first = remembered(this.first, hash('sha1', sortedJson(value)), () => ({ value, wasSorted }));
      return wasSorted || first.wasSorted ? first.value : value;
    };
    return objectOfEntries(Object.entries(holder).map(([key, value]) => [key, align(value, key)]));
  }
}
