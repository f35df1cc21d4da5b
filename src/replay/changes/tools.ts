import { blocksOf, keyOfAll } from '../../prompt/block-list';
import { Families } from '../../util/families';
import { groupBy } from '../../util/maps';
import { type Block, isWhole, type WholeRequest } from '../draft';
import { conversationsIn } from '../drafting/applications';
import { keyOfBlocks } from '../sharing/with-levels';
import { type Change, type Traffic, when } from './change';

const MIN_LISTS_FROM_CATALOGUE = 4;

/** One request for each list of tools. */
type Lists = ReadonlyMap<number, WholeRequest>;

/**
 * The same tools each time, in one order. A program cannot know which a conversation will come to need. So it sends all
 * that come up in that conversation or in one with the same tools, or else all that the application has.
 */
export const tools: Change<'of-conversation' | 'of-application'> = {
  action: 'hold',
  failsCheck: true,
  cures: (_, divergence) => divergence?.segment === 'tools',

  valuesFor(traffic) {
    const lists = listsIn(traffic);
    const families = lists.size > 1 ? familiesOf(lists, traffic).length : 1;
    return [...when(families < lists.size, 'of-conversation'), ...when(families > 1, 'of-application')];
  },

  // If most lists have a tool that no other has, they are picked from a catalogue that may be far larger.
  isInadvisable(traffic) {
    const lists = [...listsIn(traffic).values()].map(namedToolsOf);
    const byName = groupBy(lists.flat(), ({ name }) => name);
    const withOwnTool = lists.filter((list) => list.some(({ name }) => byName.get(name)?.length === 1));
    return lists.length >= MIN_LISTS_FROM_CATALOGUE && withOwnTool.length * 2 > lists.length;
  },

  apply(drafts, value, traffic) {
    const lists = listsIn(traffic);
    const unions = new Map<number, Block[]>();
    for (const family of value === 'of-application' ? [lists] : familiesOf(lists, traffic)) {
      const union = unionOf([...family.values()]);
      for (const key of family.keys()) unions.set(key, union);
    }
    return drafts.map((draft) => {
      const union = isWhole(draft.request) ? unions.get(keyOfAll(draft.request.outline.tools)) : undefined;
      if (!union || keyOfBlocks(union) === keyOfBlocks(draft.tools)) return draft;
      const mark = draft.tools.findLast((tool) => tool.mark)?.mark;
      return { ...draft, tools: union.with(-1, { ...(union.at(-1) as Block), mark }) };
    });
  },

  detailsOf(_, after, __, traffic) {
    const sent = new Set(
      after.tools.flatMap(({ origin }) => (origin && namedToolsOf(origin.request)[origin.index]?.name) ?? []),
    );
    const lists = [...listsIn(traffic).values()]
      .map(namedToolsOf)
      .filter((list) => list.every(({ name }) => sent.has(name)));
    const versions = [...groupBy(lists.flat(), ({ name }) => name).values()];
    return {
      tools: {
        areAdded: lists.some(({ length }) => length < sent.size),
        areEdited: versions.some((same) => same.some(({ block }) => block.key !== same[0].block.key)),
      },
    };
  },
};

function listsIn({ requests }: Traffic): Lists {
  const byKey = groupBy(requests.filter(isWhole), ({ outline }) => keyOfAll(outline.tools));
  return new Map([...byKey].map(([key, [first]]) => [key, first]));
}

function familiesOf(lists: Lists, { requests }: Traffic): Lists[] {
  const families = new Families<number | string>();
  for (const conversation of conversationsIn(requests))
    families.join(conversation.filter(isWhole).map(({ outline }) => keyOfAll(outline.tools)));
  for (const [key, request] of lists) {
    const names = namedToolsOf(request).map(({ name }) => name);
    families.join([key, names.sort().join()]);
  }
  return [...groupBy(lists, ([key]) => families.rootOf(key)).values()].map((family) => new Map(family));
}

function namedToolsOf(request: WholeRequest): { name: string | number; block: Block }[] {
  return blocksOf(request.outline.tools).map(({ key, size, kind, assistant, toolName }, index) => ({
    name: toolName ?? key,
    block: { key, size, kind, assistant, origin: { request, segment: 'tools', index } },
  }));
}

/** Each tool once, in its longest version. The longest list gives the order. */
function unionOf(requests: readonly WholeRequest[]): Block[] {
  const all = requests.toSorted((a, b) => b.outline.tools.length - a.outline.tools.length).flatMap(namedToolsOf);
  return [...groupBy(all, ({ name }) => name).values()].map(
    (versions) => versions.reduce((longest, one) => (one.block.size > longest.block.size ? one : longest)).block,
  );
}
