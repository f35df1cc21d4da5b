import * as z from 'zod/mini';

export const SIDE_CALLS = 'side';

const text = z.catch(z.string(), '');
const flag = (usually: boolean): z.ZodMiniCatch<z.ZodMiniBoolean<boolean>> => z.catch(z.boolean(), usually);

/**
 * What the editor stores for a log. Every later release has to open it: add fields with a default,
 * and migrate if one must change. An empty text means "any" or "none".
 */
const ViewState = z.object({
  version: z.catch(z.literal(1), 1),
  breaksOnly: flag(false),
  text,
  application: text,
  model: text,
  conversation: text,
  cause: text,
  finding: text,
  byCost: flag(false),
  /** Whether groups are folded, apart from those in `foldExceptions`. */
  folded: flag(false),
  foldExceptions: z.catch(z.array(z.string()), () => [SIDE_CALLS]),
  /** The folds from before filtering. A filter unfolds everything, and these are restored when it is cleared. */
  unfilteredFolds: z.catch(
    z.optional(z.object({ folded: z.boolean(), foldExceptions: z.array(z.string()) })),
    undefined,
  ),
  /** A row that the user went to although the filter leaves it out. It is shown until the filter changes. */
  alsoShown: text,
  selected: text,
  /** The first row on screen. */
  top: text,
  /** The requests a month, as the user typed them. */
  monthly: text,
  showFilters: flag(false),
  showFindings: flag(true),
  showDetails: flag(true),
  /** It takes the place of the details. Undefined until the user has opened it, closed it or picked a row. */
  showBreakdown: z.catch(z.optional(z.boolean()), undefined),
});

export type ViewState = z.output<typeof ViewState>;

export const NO_FILTER = {
  breaksOnly: false,
  text: '',
  application: '',
  model: '',
  conversation: '',
  cause: '',
  finding: '',
};
export type Filter = typeof NO_FILTER;

/** All that decides which rows the tree has. */
export type TreeShape = Filter & Pick<ViewState, 'byCost' | 'folded' | 'foldExceptions' | 'alsoShown'>;

export function restoreViewState(stored: unknown): ViewState {
  return ViewState.parse(stored ?? {});
}

export function filterOf({ breaksOnly, text, application, model, conversation, cause, finding }: Filter): Filter {
  return { breaksOnly, text, application, model, conversation, cause, finding };
}

export function shapeOf(view: TreeShape): TreeShape {
  const { byCost, folded, foldExceptions, alsoShown } = view;
  return { ...filterOf(view), byCost, folded, foldExceptions, alsoShown };
}

export function isFiltered(filter: Filter): boolean {
  return Object.values(filterOf(filter)).some(Boolean);
}

export function withFilter(view: ViewState, change: Partial<Filter>): ViewState {
  const { folded, foldExceptions, unfilteredFolds = { folded, foldExceptions } } = view;
  const changed = { ...view, ...change, alsoShown: '' };
  return isFiltered(changed)
    ? { ...changed, folded: false, foldExceptions: [], unfilteredFolds }
    : { ...changed, ...unfilteredFolds, unfilteredFolds: undefined };
}

export function isOpen({ folded, foldExceptions }: TreeShape, id: string): boolean {
  return folded === foldExceptions.includes(id);
}

export function withFold<S extends TreeShape>(shape: S, id: string, open: boolean): S {
  const others = shape.foldExceptions.filter((other) => other !== id);
  return { ...shape, foldExceptions: open === shape.folded ? [...others, id] : others };
}
