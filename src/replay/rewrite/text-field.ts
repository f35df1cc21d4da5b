import type { CacheRules } from '../../providers/cache-rules';
import type { Piece } from './piece';

/** Decides which pieces of a system prompt stand in its field of plain text. The others become a message. */
export function withTextField(system: readonly Piece[], { cachesTextField }: CacheRules): Piece[] {
  const hasField = system.some(({ isInTextField }) => isInTextField);
  let isBehindMessage = false;
  return system.map((piece) => {
    const isWanted = piece.isInTextField || (hasField && cachesTextField && !piece.source);
    const isInTextField = isWanted && !piece.mark && !isBehindMessage;
    // A field that is cached comes before all messages, so it cannot take what follows one.
    isBehindMessage ||= cachesTextField && !isInTextField;
    return { ...piece, isInTextField };
  });
}
