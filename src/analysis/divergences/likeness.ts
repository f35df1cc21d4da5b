import { SEGMENTS } from '../../apis/terms';
import { blocksOf } from '../../prompt/block-list';
import { canonicalOf, type PromptBlock } from '../../prompt/prompt';
import { commonEnd, commonStart } from '../compare/value-divergence';
import { withoutValues } from '../compare/volatile-value';
import type { Compared } from './segment';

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
      else size += block.size * sharedPart(old.prompt().blocks(segment)[index], fresh.prompt().blocks(segment)[index]);
    });
  }
  return size;
}

function sharedPart(...blocks: [PromptBlock | undefined, PromptBlock | undefined]): number {
  const [before = '', after = ''] = blocks.map((block) => block && withoutValues(JSON.stringify(canonicalOf(block))));
  const start = commonStart(before, after);
  return (start + commonEnd(before, after, Math.min(before.length, after.length) - start)) / after.length;
}
