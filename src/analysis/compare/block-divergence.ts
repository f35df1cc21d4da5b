import type { Segment } from '../../apis/terms';
import type { HashedBlock } from '../../prompt/block';
import type { PromptBlock } from '../../prompt/prompt';
import type { Gap } from './alignment';
import type { TextDivergence } from './text-divergence';
import type { ValueDivergence } from './value-divergence';

export interface Side {
  hashed: readonly HashedBlock[];
  blocks: readonly PromptBlock[];
}

/** The first thing that differs in one segment, with all that a cause rule may ask about. */
export interface BlockDivergence {
  segment: Segment;
  before: Side;
  after: Side;
  /** The block at which the sides part. */
  index: number;
  /** Whether that block gave way to another, or blocks were taken out or put in there. */
  kind: 'edited' | 'removed' | 'added';
  gap: Gap;
  /** For an edited block. */
  value: ValueDivergence | undefined;
  /** For an edit within a string. */
  text: TextDivergence | undefined;
}
