import { isObject, type Json, type JsonObject } from '../../util/json';

/** A copy with a value at a dotted path. Undefined removes the field, and any object that this leaves empty. */
export function withPath(object: JsonObject, path: string, value: Json | undefined): JsonObject {
  const [key = '', ...rest] = path.split('.');
  const old = object[key];
  let own = value;
  if (rest.length > 0) {
    if (value === undefined && !isObject(old)) return object;
    const inner = withPath(isObject(old) ? old : {}, rest.join('.'), value);
    own = inner === old || Object.keys(inner).length > 0 ? inner : undefined;
  }
  if (own === old) return object;
  if (own !== undefined) return { ...object, [key]: own };
  return Object.fromEntries(Object.entries(object).filter(([name]) => name !== key));
}
