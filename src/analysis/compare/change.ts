import type { Block } from '../../prompt/block';
import type { Segment } from '../../prompt/dialect';
import type { Part } from '../../prompt/prompt';
import type { Gap } from './alignment';
import type { Difference } from './difference';
import type { TextChange } from './text-change';

export interface Side {
  blocks: readonly Block[];
  parts: readonly Part[];
}

/** The first thing that differs in one segment, with all that a cause rule may ask about. */
export interface Change {
  segment: Segment;
  before: Side;
  after: Side;
  /** The block at which the sides part. */
  index: number;
  /** Whether that block gave way to another, or blocks were taken out or put in there. */
  kind: 'edited' | 'removed' | 'added';
  gap: Gap;
  /** For an edited block. */
  difference: Difference | undefined;
  /** For an edit within a string. */
  text: TextChange | undefined;
}
