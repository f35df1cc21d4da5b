import { type Broken, isBroken, type Request } from '../../analysis/model';
import { conversationIdOf, type Group, turnIdOf } from '../grouping';
import type { Catalogue } from './catalogue';
import { matcherFor } from './filter';
import { rowId } from './row-id';
import { isOpen, NO_FILTER, type Shape, SIDE_CALLS, withFold } from './state';

export interface Place {
  id: string;
  parent: string;
  level: number;
  /** From 1, among `siblings`. */
  position: number;
  siblings: number;
}

type Content =
  | { kind: 'conversation' | 'turn'; group: Group; open: boolean }
  | { kind: 'request'; request: Request }
  | { kind: 'break'; request: Broken; part: number | 'why' };

export interface TreeNode extends Place {
  content: Content;
}

interface Branch {
  id: string;
  content: Content;
  children: () => Branch[];
}

const NO_CHILDREN = (): Branch[] => [];

/** The rows of a break: why it missed, where the prompts do not say, and then each divergence. */
export function partsOf({ break: { circumstance, divergences } }: Broken): (number | 'why')[] {
  return [...(circumstance || divergences.length === 0 ? (['why'] as const) : []), ...divergences.keys()];
}

function requestBranch(request: Request): Branch {
  const children = isBroken(request)
    ? (): Branch[] =>
        partsOf(request).map((part) => ({
          id: rowId(request.line, part),
          content: { kind: 'break', request, part },
          children: NO_CHILDREN,
        }))
    : NO_CHILDREN;
  return { id: rowId(request.line), content: { kind: 'request', request }, children };
}

/** The rows that the tree shows, top to bottom. */
export function layOutTree(catalogue: Catalogue, shape: Shape): { nodes: TreeNode[]; matches: number } {
  const matching = catalogue.reading.requests.filter(matcherFor(shape, catalogue));
  const shown = new Set(matching);
  const groupBranch = (kind: 'conversation' | 'turn', group: Group, children: () => Branch[]): Branch[] => {
    if (!group.requests.some((request) => shown.has(request))) return [];
    const open = isOpen(shape, group.id);
    return [{ id: group.id, content: { kind, group, open }, children: open ? children : NO_CHILDREN }];
  };
  const requestsOf = (group: Group): Branch[] => group.requests.filter((one) => shown.has(one)).map(requestBranch);
  const turnsOf = (turns: Group[]): Branch[] =>
    turns.flatMap((turn) => groupBranch('turn', turn, () => requestsOf(turn)));

  const { conversations, sideCalls } = catalogue;
  const roots = shape.byCost
    ? matching.sort(byCost).map(requestBranch)
    : [
        ...conversations.flatMap((one) =>
          conversations.length === 1 ? turnsOf(one.turns) : groupBranch('conversation', one, () => turnsOf(one.turns)),
        ),
        ...(sideCalls ? groupBranch('conversation', sideCalls, () => requestsOf(sideCalls)) : []),
      ];

  const nodes: TreeNode[] = [];
  const add = (branches: Branch[], parent: string, level: number): void =>
    branches.forEach(({ id, content, children }, index) => {
      nodes.push({ id, parent, level, position: index + 1, siblings: branches.length, content });
      add(children(), id, level + 1);
    });
  add(roots, '', 1);
  return { nodes, matches: matching.length };
}

/** Without a price, by the tokens paid in full. */
function byCost(a: Request, b: Request): number {
  const paid = ({ usage }: Request): number => (usage ? usage.input + usage.cacheWrite : -1);
  return (b.cost ?? -1) - (a.cost ?? -1) || paid(b) - paid(a);
}

export function uncover(catalogue: Catalogue, shape: Shape, id: string): Shape {
  const request = catalogue.requestOf(id);
  if (!request) return shape;
  const unfiltered = matcherFor(shape, catalogue)(request) ? shape : { ...shape, ...NO_FILTER };
  const groups = catalogue.group(turnIdOf(request)) ? [conversationIdOf(request), turnIdOf(request)] : [SIDE_CALLS];
  return groups.reduce((opened, group) => withFold(opened, group, true), unfiltered);
}
