import { EMPTY_KEY, fold } from '../../prompt/fold';
import { groupBy, remembered } from '../../util/maps';
import { type Block, CHANGING, type Draft, FIXED, isWhole, type Line, openingOf, OWN, startBlocksOf } from '../draft';
import { levelsOf, type Start } from './levels';
import { withSectionLevels } from './sections';

/** Fewer first messages than this can have a passage in common by chance. */
const MIN_STARTS_TO_REORDER = 3;

/** The drafts of one conversation, with its different system prompts and the lines that only some of those have. */
interface Conversation {
  readonly drafts: readonly [Draft, ...Draft[]];
  readonly versions: readonly ReadonlySet<number>[];
  readonly changing: ReadonlySet<number>;
}

/** Its lines, each by its id. */
const partsOf = (block: Block): { key: number; size: number }[] =>
  block.lines?.map(({ id, size }) => ({ key: id, size })) ?? [block];

export const keyOfBlocks = (blocks: readonly Block[]): number =>
  blocks.reduce((before, { key }) => fold(before, key), EMPTY_KEY);

/** The system prompt, and the messages up to the first reply that is no example. */
export function startOf(draft: Draft, isLeftOut: (key: number) => boolean = () => false): Start {
  const start = new Map<number, number>();
  for (const { key, size } of draft.system.flatMap(partsOf)) if (!isLeftOut(key)) start.set(key, size);
  for (const { key, size } of draft.messages.slice(...openingOf(draft)).flatMap(partsOf)) start.set(key, size);
  return start;
}

/** The request has another system prompt, which says nothing that would have to go elsewhere. */
export function changesSystemNeedlessly({ request: { exchange, break: broke, previous } }: Draft): boolean {
  if ((exchange.side && previous) || broke?.compactionStage === 'summary-request') return true;
  return broke?.divergences.some(({ segment, cause }) => segment === 'system' && cause === 'whitespace') === true;
}

/** Gives the text at the start of each of an application's drafts its level. */
export function withLevels(drafts: readonly Draft[]): Draft[] {
  const whole = drafts.filter(({ request }) => isWhole(request));
  const conversations = [...groupBy(whole, ({ conversation }) => conversation).values()].map(conversationOf);
  const mostlyChanging = mostlyChangingIn(conversations);
  const isChangingIn = ({ changing }: Conversation, key: number): boolean =>
    changing.has(key) || mostlyChanging.has(key);

  // The same conversation twice, as in a test that is run again, does not make its text shared.
  const distinct = [...groupBy(conversations, ({ drafts: [first] }) => keyOfBlocks(startBlocksOf(first))).values()];
  const levels = levelsOf(distinct.map(([one]) => startOf(one.drafts[0], (key) => isChangingIn(one, key))));

  const changed = new Map<Draft, Draft>();
  distinct.forEach((same, index) => {
    const levelOf = levels[index] as (key: number) => number;
    for (const conversation of same) {
      const inSystem = (key: number): number => (isChangingIn(conversation, key) ? CHANGING : levelOf(key));
      for (const [before, after] of leveled(conversation, inSystem, levelOf, distinct.length))
        changed.set(before, after);
    }
  });
  return drafts.map((draft) => changed.get(draft) ?? draft);
}

function conversationOf(drafts: [Draft, ...Draft[]]): Conversation {
  const needless = new Set(drafts.filter(changesSystemNeedlessly).map(({ system }) => keyOfBlocks(system)));
  needless.delete(keyOfBlocks(drafts[0].system));
  const versions = [...groupBy(drafts, ({ system }) => keyOfBlocks(system))]
    .filter(([key]) => !needless.has(key))
    .map(([, [{ system }]]) => new Set(system.flatMap(partsOf).map(({ key }) => key)));

  const counts = new Map<number, number>();
  for (const version of versions) for (const key of version) counts.set(key, (counts.get(key) ?? 0) + 1);
  const changing = new Set([...counts].flatMap(([key, count]) => (count < versions.length ? key : [])));
  // Such a system prompt was edited. It is no value that could go into a message.
  const isReplacedOnce = versions.length === 2 && drafts.length > 2 && changing.size === counts.size;
  return { drafts, versions, changing: isReplacedOnce ? new Set() : changing };
}

/** Lines that come and go in some conversations, and that few keep. One that keeps such a line does so by chance. */
function mostlyChangingIn(conversations: readonly Conversation[]): Set<number> {
  const keepers = new Map(conversations.flatMap(({ changing }) => [...changing].map((key) => [key, 0])));
  for (const { versions, changing } of conversations) {
    for (const key of versions[0] ?? [])
      if (keepers.has(key) && !changing.has(key)) keepers.set(key, (keepers.get(key) as number) + 1);
  }
  return new Set([...keepers].flatMap(([key, count]) => (count * 2 <= conversations.length ? key : [])));
}

function leveled(
  { drafts }: Conversation,
  inSystem: (key: number) => number,
  inMessages: (key: number) => number,
  starts: number,
): [Draft, Draft][] {
  const known = { system: new Map<number, readonly Line[]>(), messages: new Map<number, readonly Line[]>() };
  const atLevels = (lines: readonly Line[], levelOf: (key: number) => number): Line[] =>
    lines.map((line) => {
      const level = levelOf(line.id);
      return { ...line, level, isFixedByItself: level === FIXED };
    });

  const ofSystem = (block: Block): Block => {
    const { lines, key } = block;
    if (!lines) return { ...block, level: Math.min(OWN, inSystem(key)) };
    return {
      ...block,
      lines: remembered(known.system, key, () => withSectionLevels(atLevels(lines, inSystem), false)),
    };
  };

  return drafts.map((draft) => {
    const [start, end] = openingOf(draft);
    // Where the message cannot be reordered, only the shared text at its very start counts.
    const isKeptInOrder = starts < MIN_STARTS_TO_REORDER || draft.transcript !== undefined;
    let isOwnFromHere = starts === 1;
    const levelOf = (key: number): number => {
      const level = isOwnFromHere ? OWN : inMessages(key);
      isOwnFromHere ||= isKeptInOrder && level !== FIXED;
      return isOwnFromHere ? OWN : level;
    };
    const messages = [...draft.messages];
    for (let at = 0; at < end; at++) {
      const block = messages[at] as Block;
      const { lines, key } = block;
      const ofLines = (own: readonly Line[]): readonly Line[] =>
        at < start ? atLevels(own, () => FIXED) : withSectionLevels(atLevels(own, levelOf), at === end - 1);
      const levelled = lines && remembered(known.messages, key, () => ofLines(lines));
      messages[at] = levelled ? { ...block, lines: levelled } : { ...block, level: at < start ? FIXED : levelOf(key) };
      // The lines of a block that was seen before do not pass through `levelOf` again.
      isOwnFromHere ||= isKeptInOrder && !!levelled?.some(({ level }) => level !== FIXED);
    }
    return [draft, { ...draft, system: draft.system.map(ofSystem), messages }];
  });
}
