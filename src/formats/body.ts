import { hasMessages } from '../apis/sections';
import { LineFault, type LineFaultReason } from '../log/faults';
import { asArray, dig, isObject, type Json, type JsonObject } from '../log/json';
import type { RecordFile } from '../log/record-file';

const isUntypedBlock = (block: Json): boolean => isObject(block) && block.type === undefined;

/** APIs whose bodies would be misread as Messages or Chat Completions, or not read at all. */
const FOREIGN_APIS: [LineFaultReason, (body: JsonObject) => boolean][] = [
  ['gemini', (body) => Array.isArray(body.contents)],
  [
    'openai-responses',
    (body) => !body.messages && 'model' in body && (typeof body.input === 'string' || Array.isArray(body.input)),
  ],
  [
    'bedrock-converse',
    (body) =>
      'inferenceConfig' in body ||
      'toolConfig' in body ||
      asArray(dig(body, 'messages', 0, 'content')).some(isUntypedBlock),
  ],
];

/** An object, or one that was logged as a string of JSON. */
export function objectIn(value: Json | undefined, file: RecordFile): JsonObject | undefined {
  const parsed = typeof value === 'string' && /^\s*\{/.test(value) ? file.parser.parse(Buffer.from(value)) : value;
  return isObject(parsed) ? parsed : undefined;
}

/** Whether this is a body that we read. Throws LineFault for the body of another API. */
export function isBody(value: JsonObject | undefined): value is JsonObject {
  if (!value) return false;
  const foreign = FOREIGN_APIS.find(([, recognises]) => recognises(value));
  if (foreign) throw new LineFault(foreign[0]);
  return hasMessages(value);
}
