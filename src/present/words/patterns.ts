import { t } from '@vscode/l10n';
import type { MissPattern } from '../../analysis/model';
import { count } from '../figures';
import { quoted } from '../visible-text';
import { spelled } from './marks';

/** What the misses have in common, and what is likely to help. */
export function patternWords(pattern: MissPattern): { summary: string; advice: string } {
  switch (pattern.kind) {
    case 'system-message':
      return {
        summary: t('The cache missed exactly when a system message was added to the history.'),
        advice: t(
          'A gateway likely moves the history’s system messages to the top. Send them with the role `user`, or call the provider directly.',
        ),
      };
    case 'crowded-key':
      return {
        summary: t('The cache missed while other conversations were using the same {0}.', quoted(pattern.field)),
        advice: t(
          'Too many requests likely share that key, so some reach a server without the cache. Give each conversation that runs beside others its own {0}.',
          quoted(pattern.field),
        ),
      };
    case 'crowded-server':
      return {
        summary: t('The cache missed only after another conversation had used the same local server.'),
        advice: t(
          'They likely push each other out of its cache. Give the server a slot for each conversation (`--parallel` in llama.cpp), or more cache memory.',
        ),
      };
    case 'pinned':
      return {
        summary: t(
          'Each of these misses read the same {0} tokens, however long the prompt was.',
          count(pattern.tokens),
        ),
        advice: t(
          'Something on the way likely changes the prompt at that place. Send one conversation straight to the provider, and compare.',
        ),
      };
    case 'other-api':
      return {
        summary: t('These requests went to an endpoint that caches nothing.'),
        advice: t(
          'Send them to the {0} API instead, and mark the end of the part that they share with {1}.',
          pattern.api,
          quoted(pattern.field),
        ),
      };
    case 'pass-markers-on':
      return {
        summary:
          pattern.lost === 'all'
            ? t('These requests have breakpoints, but nothing was written to the cache or read from it.')
            : t('The cache ignored the last breakpoint of these requests, so the text before it was paid for in full.'),
        advice:
          pattern.lost === 'on-system-message'
            ? t(
                'A gateway likely drops {0} from a system message in the history. Put it on the last user message or tool result instead, or call the provider directly.',
                quoted(pattern.field),
              )
            : t(
                'A gateway likely drops {0} on the way. Have it pass that field on, or call the provider directly.',
                quoted(pattern.field),
              ),
      };
    case 'remove-markers':
      return {
        summary: t('These requests carry breakpoints, and Gemini did not read what they repeated.'),
        advice: t(
          'Remove {0} from the requests to Gemini. A gateway turns it into a cache of a fixed size, and Gemini then stops caching the rest by itself.',
          quoted(pattern.field),
        ),
      };
    case 'add-markers':
      return {
        summary: t('These requests set no breakpoint, and the automatic cache did not read what they repeated.'),
        advice: t(
          'Set explicit breakpoints: add {0} to the last block of the fixed text, and to the last user message or tool result.',
          spelled(pattern.field, pattern.value),
        ),
      };
    case 'one-cache-key':
      return {
        summary: t(
          'Each of these misses sent a different {0}, by which the host picks the server that answers.',
          quoted(pattern.userField),
        ),
        advice: t(
          'Send the same {0} with all requests that share a start, or leave {1} out.',
          quoted(pattern.field),
          quoted(pattern.userField),
        ),
      };
    case 'ask-retention':
      return {
        summary: t('The host dropped entries early, although the prompts began as before.'),
        advice: t(
          'It likely keeps them only in memory. Add {0} to each request.',
          spelled(pattern.field, pattern.value),
        ),
      };
    case 'best-effort':
      return {
        summary: t('Gemini’s implicit cache missed although the prompts only grew.'),
        advice: t(
          'It promises no hit, and likely gave up. Store a long prefix that you use often with `cachedContents`, and name it in each request.',
        ),
      };
  }
}
