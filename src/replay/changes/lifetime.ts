import { USUAL_TTL } from '../../apis/terms';
import type { Block, Draft } from '../draft';
import { type Change, when } from './change';
import { isShared, markedBlocksOf, placeOf, showsMarks, withMarks } from './marks';

/** The host's longer lifetime, for the text that conversations share or for all, or only its usual one. */
export const lifetime: Change<'longer-for-shared' | 'longer' | 'usual'> = {
  action: 'lifetime',
  failsCheck: false,
  cures: (cause) => cause === 'expired',

  valuesFor({ drafts, requests }) {
    const choosing = drafts.filter(hasChoice);
    const [{ rules } = { rules: undefined }] = choosing.map(({ request }) => request);
    if (!rules?.longerLifetime) return [];
    const starts = drafts.flatMap(({ request, time }) => (request.previous ? [] : (time ?? [])));
    const hasPause =
      drafts.some(({ request }) => (request.idle ?? 0) > rules.lifetime) ||
      starts.some((time, at) => time - (starts[at - 1] ?? time) > rules.lifetime);
    const span = (requests.at(-1)?.exchange.time ?? 0) - (requests[0]?.exchange.time ?? 0);
    const asksLonger = choosing.some((draft) => markedBlocksOf(draft).some(({ block }) => block.mark !== USUAL_TTL));
    return [
      ...when(hasPause && choosing.some(showsMarks), 'longer-for-shared'),
      ...when(hasPause, 'longer'),
      // A shorter log cannot show that the longer lifetime is not needed.
      ...when(asksLonger && span >= rules.longerLifetime.lifetime, 'usual'),
    ];
  },

  apply: (drafts, value) =>
    drafts.map((draft) => {
      if (!hasChoice(draft)) return draft;
      const ttl = value === 'usual' ? USUAL_TTL : draft.request.rules.longerLifetime?.ttl;
      if (draft.ttlWithoutPrompt) return draft.ttlWithoutPrompt === ttl ? draft : { ...draft, ttlWithoutPrompt: ttl };
      const start = value === 'longer-for-shared' ? sharedStartOf(draft) : undefined;
      return withMarks(draft, (block) => block.mark && (!start || start.has(block) ? ttl : USUAL_TTL));
    }),

  detailsOf(_, after) {
    const marks = markedBlocksOf(after);
    return { longerMarks: marks.filter(({ block }) => block.mark !== USUAL_TTL).map((one) => placeOf(one, after)) };
  },
};

function hasChoice(draft: Draft): boolean {
  const { rules } = draft.request;
  return rules.longerLifetime !== undefined && (draft.ttlWithoutPrompt ? !rules.storesUnasked : showsMarks(draft));
}

function sharedStartOf({ tools, system, messages }: Draft): Set<Block> {
  const start = new Set(tools);
  for (const block of [...system, ...messages]) {
    if (!isShared(block)) break;
    start.add(block);
  }
  return start;
}
