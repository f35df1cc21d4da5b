import { fixture, recordsIn } from './logs';

/** The four calls of the fixtures' story, to be spelled in other formats. */
export const FERRY_CALLS = recordsIn(fixture('plain.jsonl')).map(({ timestamp, request, response }) => ({
  time: Date.parse(timestamp),
  body: request,
  response,
  usage: response.usage,
}));
