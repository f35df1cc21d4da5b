import * as z from 'zod/mini';
import { type Addition, ADDITION_KINDS, CLUES, type History } from '../history';
import { flag, number, objectOf, text, tokens } from './schemas';

export const storedHistory = objectOf<History>({
  previousLine: number,
  ask: text,
  compacted: z.boolean(),
  resultsCleared: flag,
  edited: flag,
  clues: z.optional(z.partialRecord(z.enum(CLUES), z.boolean())),
  addedBlocks: number,
  added: z.optional(z.array(objectOf<Addition>({ kind: z.enum(ADDITION_KINDS), tool: text, size: tokens }))),
  likelyLifetime: number,
  hasGap: flag,
  settings: z.optional(z.record(z.string(), z.string())),
});
