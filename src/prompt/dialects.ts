import type { JsonObject } from '../log/json';
import { anthropic } from './anthropic';
import type { Dialect } from './dialect';
import { openai } from './openai';

const DIALECTS: readonly Dialect[] = [openai, anthropic];

export function dialectOf(body: JsonObject, model: string | undefined): Dialect {
  return DIALECTS.find((dialect) => dialect.recognises(body, model)) ?? anthropic;
}
