import { isSecretPath, jsonWithoutSecrets, withoutSecrets } from '../secrets/secrets';
import { isObject, type Json, type JsonPath } from '../util/json';
import { objectOfEntries } from '../util/key-order';

/** An image or encrypted reasoning. It is longer than any key, and some part of it may look like one by chance. */
const ENCODED_DATA = /^(?:data:[^,]{0,100},)?[\w+/=-]{256}[\w+/=-]*$/;
const ID_FIELD = /(?:^id|_id|Id)$/;
const ID_LABEL = 'id: ';

/** Covers credentials, but not the data and the random ids without which a host would refuse the request. */
export function sendableWithoutSecrets(body: Json): { value: Json; isMasked: boolean } {
  let isMasked = false;
  const noted = <T extends Json>(logged: T, shown: T): T => {
    isMasked ||= shown !== logged;
    return shown;
  };
  const visit = (value: Json, path: JsonPath): Json => {
    if (Array.isArray(value)) return value.map((item, index) => visit(item, [...path, index]));
    if (!isObject(value)) return noted(value, leafWithoutSecrets(value, path));
    return objectOfEntries(
      Object.entries(value).map(([key, child = null]) => [
        noted(key, key.length < SHORTEST_KEY ? key : withoutSecrets(key)),
        visit(child, [...path, key]),
      ]),
    );
  };
  return { value: visit(body, []), isMasked };
}

/** Most names of fields are too short to hold a credential, and need no search. */
const SHORTEST_KEY = 19;

function leafWithoutSecrets(value: Json, path: JsonPath): Json {
  if (typeof value !== 'string' || isSecretPath(path)) return jsonWithoutSecrets(value, path);
  if (ENCODED_DATA.test(value)) return value;
  // Behind this label only a key of a known shape is covered.
  if (ID_FIELD.test(String(path.at(-1)))) return withoutSecrets(ID_LABEL + value).slice(ID_LABEL.length);
  return jsonWithoutSecrets(value, path);
}
