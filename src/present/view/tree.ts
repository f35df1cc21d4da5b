import type { Request } from '../../analysis/model';
import type { Conversation, Group } from '../grouping';
import type { Catalogue } from './catalogue';
import { matcherFor } from './filter';
import { parseRowId, rowId } from './row-id';
import { partsUnder, type TreePosition } from './rows';
import { type Filter, isOpen, SIDE_CALLS, type TreeShape } from './state';

type Content =
  | { kind: 'conversation' | 'turn'; group: Group | Conversation; open: boolean }
  | { kind: 'request'; request: Request }
  | { kind: 'break'; request: Request; part: number | 'why' };

export interface TreeNode extends Omit<TreePosition, 'id' | 'parent'> {
  content: Content;
  parent: Content | undefined;
}

/** Made on demand, since few of a long log's rows are ever on screen. */
export function idOf(content: Content): string {
  if (content.kind === 'request') return rowId(content.request.line);
  return content.kind === 'break' ? rowId(content.request.line, content.part) : content.group.id;
}

/** The index of the row with this id, or -1. */
export function indexOfRow(nodes: readonly TreeNode[], id: string): number {
  if (!id) return -1;
  const line = parseRowId(id)?.line;
  return nodes.findIndex(({ content }) =>
    content.kind === 'request' || content.kind === 'break'
      ? content.request.line === line && idOf(content) === id
      : content.group.id === id,
  );
}

const requestContent = (request: Request): Content => ({ kind: 'request', request });

export interface Layout {
  /** The rows that the tree shows, top to bottom. */
  nodes: TreeNode[];
  matches: number;
  isMatch: (request: Request) => boolean;
}

export function layOutTree(catalogue: Catalogue, shape: TreeShape): Layout {
  const { conversations, otherGroups, reading } = catalogue;
  const matched = reading.requests.map(matcherFor(shape, catalogue));
  const isMatch = (request: Request): boolean => matched[request.number - 1] === true;
  const alsoShown = catalogue.requestOf(shape.alsoShown);
  const isShown = (request: Request): boolean => isMatch(request) || request === alsoShown;
  const groupContents = (kind: 'conversation' | 'turn', groups: (Group | Conversation)[]): Content[] =>
    groups
      .filter((group) => group.requests.some(isShown))
      .map((group) => ({ kind, group, open: isOpen(shape, group.id) }));

  const childrenOf = (content: Content): Content[] | undefined => {
    if (content.kind === 'break') return undefined;
    if (content.kind === 'request') {
      const { request } = content;
      const parts = partsUnder(request, catalogue);
      return parts.length > 0 ? parts.map((part) => ({ kind: 'break', request, part })) : undefined;
    }
    const { group, open } = content;
    if (!open) return undefined;
    return 'turns' in group ? groupContents('turn', group.turns) : group.requests.filter(isShown).map(requestContent);
  };

  const [only] = conversations.length === 1 && otherGroups.every(({ id }) => id === SIDE_CALLS) ? conversations : [];
  const roots = shape.byCost
    ? reading.requests.filter(isShown).sort(byCost).map(requestContent)
    : [
        ...(only ? groupContents('turn', only.turns) : groupContents('conversation', conversations)),
        ...groupContents('conversation', otherGroups),
      ];

  const nodes: TreeNode[] = [];
  const add = (contents: Content[], parent: Content | undefined, level: number): void =>
    contents.forEach((content, index) => {
      nodes.push({ content, parent, level, position: index + 1, siblings: contents.length });
      const children = childrenOf(content);
      if (children) add(children, content, level + 1);
    });
  add(roots, undefined, 1);
  return { nodes, matches: matched.filter(Boolean).length, isMatch };
}

/** Without a price, by the tokens paid in full. */
function byCost(a: Request, b: Request): number {
  const paid = ({ usage }: Request): number => (usage ? usage.input + usage.cacheWrite : -1);
  return (b.cost ?? -1) - (a.cost ?? -1) || paid(b) - paid(a);
}

/** What could hide a row: the groups that it is in, and whether the filter leaves it out. */
export interface RowLocation {
  groups: string[];
  isFilteredOut: boolean;
}

export function locate(catalogue: Catalogue, filter: Filter, id: string): RowLocation {
  const request = catalogue.requestOf(id);
  return {
    groups: request ? catalogue.groupsOf(request).map((group) => group.id) : [],
    isFilteredOut: request !== undefined && !matcherFor(filter, catalogue)(request),
  };
}
