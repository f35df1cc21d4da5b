import type { BlockKind } from '../../apis/api';
import type { Ttl } from '../../apis/terms';
import type { PromptBlock } from '../../prompt/prompt';
import type { Json } from '../../util/json';
import type { WholeRequest } from '../draft';

/** A logged block with its text, and the request that has it. */
export interface Source extends PromptBlock {
  readonly request: WholeRequest;
}

/** A block of a draft, with all that it takes to write it. */
export interface Piece {
  /** The logged block whose place it takes. Undefined for what is added, or comes from another segment. */
  readonly source: Source | undefined;
  /** As logged. Undefined for added text. */
  readonly raw: Json | undefined;
  /** Undefined if it is as logged. */
  readonly text: string | undefined;
  readonly kind: BlockKind;
  readonly mark: Ttl | undefined;
  readonly isInTextField: boolean;
}

/** The field of its item in which a block stands, as `content` for `messages[4].content[0]`. Empty if it is the item. */
export const fieldOf = ({ path, itemPath }: PromptBlock): string => /\w+/.exec(path.slice(itemPath.length))?.[0] ?? '';

/** The field of the body in which its item stands, as `messages`. */
export const sectionFieldOf = ({ itemPath }: PromptBlock): string => itemPath.replace(/\[\d+\]$/, '');

/** Its index in the list that holds it. Undefined if it is no element of a list. */
export function indexIn(path: string): number | undefined {
  const index = /\[(\d+)\]$/.exec(path)?.[1];
  return index === undefined ? undefined : Number(index);
}

export const isSameBlock = (a: Source | undefined, b: Source | undefined): boolean =>
  a !== undefined && a.request === b?.request && a.path === b.path;

/** Two texts as one, with a blank line between. The line breaks that they bring count towards it. */
export function withBlankLine(before: string, after: string): string {
  const between = before.slice(before.trimEnd().length) + after.slice(0, after.length - after.trimStart().length);
  return before + '\n'.repeat(Math.max(0, 3 - between.split('\n').length)) + after;
}
