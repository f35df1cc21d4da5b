import type { Draft } from '../draft';
import { cacheKeyOf, hostKeyOf } from '../prefixes';
import { type Change, isDifferent, when } from './change';

/** One cache key for all requests of the application. */
export const cacheKey: Change<'one'> = {
  action: 'route',
  failsCheck: true,
  cures: (_, divergence) => divergence?.isCacheKey === true,
  valuesFor: (traffic) => when(isDifferent(traffic.drafts, cacheKey.apply(traffic.drafts, 'one', traffic)), 'one'),

  // A key that stays for a whole conversation, or longer, may be a customer's.
  isInadvisable: ({ drafts }) =>
    drafts.some(({ request }) => request.rules.advisesOwnKeys) &&
    drafts.every(({ request }) => !request.previous || cacheKeyOf(request.previous) === cacheKeyOf(request)),

  apply(drafts) {
    const { request: first } = drafts[0] as Draft;
    return drafts.map((draft) =>
      draft.ttlWithoutPrompt || cacheKeyOf(draft.request) === cacheKeyOf(first)
        ? draft
        : { ...draft, cacheKeyFrom: first },
    );
  },
};

/** One host, account and upstream provider for all of them. */
export const host: Change<'one'> = {
  action: 'route',
  failsCheck: false,
  cures: (cause) => cause === 'route-changed',
  valuesFor: (traffic) => when(isDifferent(traffic.drafts, host.apply(traffic.drafts, 'one', traffic)), 'one'),

  apply(drafts) {
    const { request: first } = drafts[0] as Draft;
    return drafts.map((draft) =>
      draft.ttlWithoutPrompt || hostKeyOf(draft.request) === hostKeyOf(first) ? draft : { ...draft, hostFrom: first },
    );
  },
};

/** Where a field such as `instructions` is never cached, its text is sent as the first message. */
export const textField: Change<'as-message'> = {
  action: 'route',
  failsCheck: true,
  cures: () => false,
  valuesFor: ({ drafts }) => when(drafts.some(hasUncachedField), 'as-message'),
  apply: (drafts) => drafts.map((draft) => (hasUncachedField(draft) ? withoutTextField(draft) : draft)),
};

const hasUncachedField = ({ request, system }: Draft): boolean =>
  !request.rules.cachesTextField && system.some(({ isInTextField }) => isInTextField);

export const withoutTextField = (draft: Draft): Draft => ({
  ...draft,
  system: draft.system.map((block) => ({ ...block, isInTextField: false })),
});
