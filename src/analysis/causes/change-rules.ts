import { isSecretPath } from '../../secrets/secrets';
import { asString, dig, sortedJson, tryParse } from '../../log/json';
import { canonical, VERBATIM_FIELDS } from '../../prompt/canonical';
import { type Part, toolNameOf } from '../../prompt/prompt';
import type { Change, Side } from '../compare/change';
import type { Difference } from '../compare/difference';
import { COVERED } from '../compare/excerpt';
import { differsOnlyInWhitespace, textChangeOf } from '../compare/text-change';
import { volatileValueIn } from '../compare/volatile-value';
import type { Cause, Particulars } from '../model';

type Match = Partial<Particulars> | boolean | undefined;

/** Fields that tie blocks together or hold data. A new value there is an edit, not a clock in the prose. */
const NOT_PROSE = /(^|[._])(id|name|signature|data|url|arguments)$/;
const PLACEHOLDER =
  /^\s*[[<(].*(compact|remov|clear|truncat|omit|prun|elid|trimm|redact|省略|删除|压缩)|^.{0,40}(cleared|removed|omitted|truncated|pruned).{0,60}$/is;
const MAX_PLACEHOLDER_LENGTH = 300;
/** An agent may pin the task and its first answer, and drop what follows them. */
const PINNED_MESSAGES = 2;

/** The first rule that fits names the cause, so the particular ones come before the general. */
const RULES: [Cause, (change: Change) => Match][] = [
  [
    'tools-reordered',
    ({ segment, before, after }) => segment === 'tools' && sameBlocks(before, after) && { change: 'reordered' },
  ],
  ['history-dropped', droppedHistory],
  ['key-order', ({ difference }) => difference && isKeyOrder(difference)],
  ['whitespace', ({ text }) => text && differsOnlyInWhitespace(text)],
  ['volatile-value', volatileValue],
  ['compaction', isCompaction],
  ['tools-changed', (change) => change.segment === 'tools' && changedTools(change)],
  ['system-changed', ({ segment }) => segment === 'system'],
];

export function causeOf(change: Change): Particulars & { cause: Cause } {
  const part = change.after.parts[change.index];
  const name = change.segment === 'tools' && change.kind === 'edited' && part ? toolNameOf(part) : undefined;
  for (const [cause, matches] of RULES) {
    const match = matches(change);
    if (match) return { cause, change: change.kind, name, ...(match === true ? {} : match) };
  }
  return { cause: 'history-edited', change: change.kind };
}

/** Chat Completions spell a tool's input as a string of JSON. */
export function isKeyOrder(difference: Difference): boolean {
  const text = difference.inner.at(-1) === 'arguments' ? textChangeOf(difference) : undefined;
  if (!text || differsOnlyInWhitespace(text)) return difference.keys !== undefined;
  const [before, after] = [tryParse(text.before), tryParse(text.after)];
  return before !== undefined && sortedJson(before) === sortedJson(after);
}

function sameBlocks(...sides: [Side, Side]): boolean {
  const [before, after] = sides.map(({ blocks }) =>
    blocks
      .map((block) => block.key)
      .sort()
      .join(),
  );
  return before === after;
}

function changedTools({ before, after }: Change): Match {
  // Past a cut, a tool that seems gone may only be out of sight.
  const namesOnlyIn = (side: Side, other: Side): string[] => {
    if (other.blocks.some((block) => block.kind === 'left-out')) return [];
    const others = new Set(other.parts.map(toolNameOf));
    return side.parts.map(toolNameOf).filter((name) => name && !others.has(name));
  };
  return { removedTools: namesOnlyIn(before, after), addedTools: namesOnlyIn(after, before) };
}

function volatileValue({ text, difference, after, index }: Change): Match {
  const inner = difference?.inner ?? [];
  const inToolCall =
    after.blocks[index]?.kind === 'tool_use' && inner.some((step) => VERBATIM_FIELDS.has(String(step)));
  if (!text || inToolCall || NOT_PROSE.test(String(inner.at(-1))) || NOT_PROSE.test(after.parts[index]?.path ?? ''))
    return false;
  const found = volatileValueIn(text);
  return found && isSecretPath(inner) ? { values: [COVERED, COVERED] } : found;
}

function droppedHistory({ segment, before, after, index, gap }: Change): Match {
  if (segment !== 'messages' || (before.parts[index]?.item ?? Infinity) > PINNED_MESSAGES) return false;
  const removedMessages = messagesBetween(before.parts, index, index + gap.removed);
  const addedMessages = messagesBetween(after.parts, index, index + gap.added);
  // One message out of the middle is an edit.
  const least = index === 0 ? 1 : 2;
  return (
    removedMessages >= least && removedMessages > addedMessages && { change: 'removed', removedMessages, addedMessages }
  );
}

/** The number of messages that end within these parts. */
function messagesBetween(parts: readonly Part[], from: number, to: number): number {
  const startsMessage = parts[from]?.item !== parts[from - 1]?.item;
  const ended = parts.slice(from, to).filter((part, offset) => part.item !== parts[from + offset + 1]?.item).length;
  // The tail of one message is not a message.
  return ended === 1 && !startsMessage ? 0 : ended;
}

function isCompaction({ segment, before, after, index, kind, difference }: Change): Match {
  const old = before.blocks[index]?.kind;
  if (segment !== 'messages' || kind === 'added' || (old !== 'tool_result' && old !== 'media')) return false;
  const part = after.parts[index];
  if (kind === 'removed' || !part) return old === 'media';
  if (NOT_PROSE.test(String(difference?.inner.at(-1))) || NOT_PROSE.test(part.path)) return false;

  const value = canonical(part.raw);
  const words = asString(value.text ?? dig(value, 'content', 0, 'text')) ?? '';
  if (words.length <= MAX_PLACEHOLDER_LENGTH && PLACEHOLDER.test(words)) return true;
  return (after.blocks[index]?.size ?? 0) < (before.blocks[index]?.size ?? 0);
}
