import { t } from '@vscode/l10n';
import type { Circumstance } from '../../analysis/circumstance';
import type { MissReason } from '../../apis/outcome';
import { duration } from '../figures';
import { quoted } from '../visible-text';

const SERVER_SAYS: Record<NonNullable<MissReason['changed']>, () => string> = {
  model: () => t('The server says that the model changed'),
  tools: () => t('The server says that the tools changed'),
  system: () => t('The server says that the system prompt changed'),
  messages: () => t('The server says that earlier messages changed'),
  settings: () => t('The server says that a setting changed'),
  compaction: () => t('The server says that it compacted the conversation'),
};

/** A gateway's name can be private, so a report without excerpts leaves such a clause out. */
export function namesHosts(circumstance: Circumstance | undefined): boolean {
  return circumstance?.kind === 'route' && circumstance.of !== 'account';
}

function routeClause({ of, before, after }: Circumstance & { kind: 'route' }): string {
  if (of === 'account')
    return before && after
      ? t('The request went out under account {1}, and the one before it under account {0}', before, after)
      : t('The request went out under another account than the one before it');
  return t('The request was served by {1}, and the one before it by {0}', quoted(before), quoted(after));
}

export function circumstanceClause(circumstance: Circumstance): string {
  switch (circumstance.kind) {
    case 'expired':
      return circumstance.isPromised
        ? t(
            'The request came after a pause of {0}, and the cache expires after {1}',
            duration(circumstance.idle),
            duration(circumstance.lifetime),
          )
        : t(
            'The request came after a pause of {0}, so the cache had likely expired. This provider does not say how long it lasts',
            duration(circumstance.idle),
          );
    case 'lookback':
      return t(
        'The nearest breakpoint is {0} blocks after the cached text, and the provider searches only the last 20 blocks up to a breakpoint',
        circumstance.positions,
      );
    case 'breakpoints-gone':
      return t('The request has no breakpoint, so it could not read the cache');
    case 'breakpoint-moved-back':
      return t('The last breakpoint moved back, so the cached text after it could not be read');
    case 'server-cleared':
      return t('The server cleared or summarised old content, as the request asked');
    case 'thinking-dropped-by-template':
    case 'thinking-dropped':
      return t('A new turn began, so the server left out the last turn’s thinking, which changed the prompt');
    case 'thinking-dropped-by-server':
      return t('The server says that it dropped an earlier thinking block');
    case 'results-cleared':
      return t('The agent cleared old tool results');
    case 'message-edited':
      return t('The agent changed or removed an earlier message');
    case 'resumed':
      return t('The session was resumed, which likely changed the start of its prompt');
    case 'first-tool-search':
      return t('The agent searched for a tool for the first time in this session, which likely changed its tools');
    case 'mcp-instructions':
      return t('The instructions of an MCP server arrived late, which likely changed the system prompt');
    case 'many-blocks':
      return t(
        '{0} blocks were added at once, which likely hid the cached text: the provider searches only the last 20 blocks up to a breakpoint',
        circumstance.blocks,
      );
    case 'earlier-entry':
      return t('The provider served an older, shorter prompt from its cache, and likely failed to find the latest one');
    case 'route':
      return routeClause(circumstance);
    case 'betas':
      return t(
        'The `anthropic-beta` header changed ({0}), and nothing else did',
        [
          ...circumstance.removed.map((beta) => `− ${quoted(beta)}`),
          ...circumstance.added.map((beta) => `+ ${quoted(beta)}`),
        ].join(', '),
      );
    case 'logged-setting':
      return t(
        '{0} changed from {1} to {2}, which is the likely cause',
        quoted(circumstance.setting),
        quoted(circumstance.before),
        quoted(circumstance.after),
      );
    case 'suspect-field':
      return t('{0} changed, and nothing else did', quoted(circumstance.path));
    case 'server-says':
      return SERVER_SAYS[circumstance.changed]();
    case 'compacted':
      return t('The conversation was replaced by a summary');
    case 'media-toggled':
      return t('One of the two requests has images and the other has none');
    case 'citations-toggled':
      return t('Citations were switched on or off');
    case 'cut':
      return t('The cache missed, and the log leaves out the part of the prompt that would say why');
    case 'masked':
      return t('The cache missed, and the prompts could differ only where the log masks them');
    case 'normalised':
      return t('The cache missed, and this log has only a simplified copy of the prompts, which can hide a change');
    case 'no-times':
      return t(
        'The cache missed, although the prompt began as before. It may have expired, which a log with no times cannot show',
      );
    case 'no-bodies':
      return t('The cache missed, and this log holds no prompts to compare');
  }
}
