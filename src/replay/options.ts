import { HOUR, MINUTE } from '../util/durations';
import type { Bill } from './bill';
import type { Change, Changes } from './changes';
import type { SentPrompt } from './sent';
import { settingsKeyOf } from './settings';

/** For each change, the values that could make a difference to these requests. The plainest comes first. */
export type Options = { [Name in Change]-?: NonNullable<Changes[Name]>[] };

export function optionsFor({ requests, answerDelay }: Bill): Options {
  const prompts = requests.flatMap(({ prompt }) => prompt ?? []);
  const some = (holds: (prompt: SentPrompt) => unknown): boolean => prompts.some(holds);
  const varies = (valueOf: (prompt: SentPrompt) => unknown): boolean =>
    some((prompt) => valueOf(prompt) !== valueOf(prompts[0] as SentPrompt));
  const when = <const Value>(holds: boolean, ...values: Value[]): Value[] => (holds ? values : []);

  const takesMarks = requests.some(
    ({ prompt, request }) => prompt && request.rules.honoursBreakpoints && !request.exchange.normalised,
  );
  const offersHour = takesMarks && requests.some(({ request }) => request.rules.longerLifetime?.ttl === '1h');
  const span = (requests.at(-1)?.request.exchange.time ?? 0) - (requests[0]?.request.exchange.time ?? 0);
  const starts = requests.flatMap(({ previous, request }) => (previous ? [] : (request.exchange.time ?? [])));
  const hasOtherEnd =
    starts.length > 1 ||
    requests.some(
      ({ prompt, previous }) => prompt && prompt.sharedBlocks < (previous?.prompt?.outline.messages.length ?? 0),
    );
  const hasPause =
    requests.some(({ request }) => (request.idle ?? 0) > request.rules.lifetime) ||
    starts.some((time, at) => time - (starts[at - 1] ?? time) > 5 * MINUTE);
  const hasHour = some(({ outline }) => outline.breakpoints.some(({ ttl }) => ttl === '1h'));
  return {
    move: [
      ...when(
        some(({ head }) => head.moved.system !== head.logged.system),
        'kept',
      ),
      ...when(
        some(({ head }) => head.moved.movedOut),
        'passing',
      ),
    ],
    tools: [
      ...when(
        some(({ tools }) => tools['of-conversation'].key !== tools.logged.key),
        'of-conversation',
      ),
      ...when(
        varies(({ tools }) => tools['of-conversation']),
        'of-application',
      ),
    ],
    system: when(
      some(({ head, keptHead }) => head !== keptHead),
      'held',
    ),
    settings: [
      ...when(
        some(({ outline, firstSettingsKey }) => settingsKeyOf(outline) !== firstSettingsKey),
        'held',
      ),
      ...when(
        varies(({ firstSettingsKey }) => firstSettingsKey),
        'one',
      ),
    ],
    edits: when(
      some(({ edits }) => edits),
      'held',
    ),
    trims: when(
      some(({ trims }) => trims),
      'rare',
    ),
    markShared: when(takesMarks, true),
    markHistory: [
      ...when(takesMarks, 'newest'),
      ...when(takesMarks && hasOtherEnd && some(({ replyEnd }) => replyEnd), 'last-reply'),
      ...when(takesMarks && hasOtherEnd && some(({ outline }) => outline.messages.length > 1), 'before-last-block'),
      ...when(takesMarks && hasOtherEnd, 'none'),
    ],
    lifetime: [
      ...when(offersHour && hasPause, 'hour-for-shared', 'hour'),
      // A log shorter than an hour cannot show that the hour is not needed.
      ...when(offersHour && hasHour && span >= HOUR, 'five-minutes'),
    ],
    stagger: when(
      starts.some((time, at) => time - (starts[at - 1] ?? -Infinity) < answerDelay),
      true,
    ),
    cacheKey: when(
      varies(({ outline }) => outline.cacheKey?.name),
      'one',
    ),
    host: when(
      varies(({ hostKey }) => hostKey),
      'one',
    ),
  };
}
