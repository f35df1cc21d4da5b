import { blocksOf } from '../../prompt/block-list';
import { canonical } from '../../prompt/canonical';
import { SEGMENTS } from '../../prompt/dialect';
import type { Part } from '../../prompt/prompt';
import { commonEnd, commonStart } from './difference';
import type { Compared } from './segment';
import { withoutValues } from './volatile-value';

/** The size of what two prompts have in common, block for block, once ids and times are set aside. */
export function likeness(old: Compared, fresh: Compared, end: number): number {
  let size = 0;
  let seen = 0;
  for (const segment of SEGMENTS) {
    const [before, after] = [blocksOf(old.outline[segment]), blocksOf(fresh.outline[segment])];
    const keysBefore = new Set(before.map((block) => block.key));
    after.forEach((block, index) => {
      if (seen++ >= end) return;
      if (keysBefore.has(block.key)) size += block.size;
      else size += block.size * sharedPart(old.prompt().parts(segment)[index], fresh.prompt().parts(segment)[index]);
    });
  }
  return size;
}

function sharedPart(...parts: [Part | undefined, Part | undefined]): number {
  const [before = '', after = ''] = parts.map((part) => part && withoutValues(JSON.stringify(canonical(part.raw))));
  const start = commonStart(before, after);
  return (start + commonEnd(before, after, Math.min(before.length, after.length) - start)) / after.length;
}
