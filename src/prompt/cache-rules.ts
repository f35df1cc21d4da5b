import { type Dialect, isClaude } from './dialect';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

/** How a provider caches for a model. See docs/verdicts.md. */
export interface CacheRules {
  /** Caches the whole prompt without markers. */
  readonly automatic: boolean;
  readonly reportsWrites: boolean;
  readonly minimumTokens: number;
  /** Reads come in multiples of this, so a loss up to it is no break. */
  readonly step: number;
  /** The lifetime of an entry that does not ask for an hour. */
  readonly lifetime: number;
  /** The server drops the thinking of earlier turns when a new one starts. */
  readonly dropsThinking: boolean;
}

/** Family and version, from ids such as claude-3-5-haiku, claude-opus-4-20250514 and claude-sonnet-4.5. */
function claudeVersion(model: string): { family: string; version: number } {
  const family = /opus|sonnet|haiku|fable|mythos/.exec(model)?.[0] ?? '';
  const [, major = 'NaN', minor = '0'] = /claude-(?:[a-z]+-)?(\d)(?:[-.](\d)(?!\d))?/.exec(model) ?? [];
  return { family, version: Number(`${major}.${minor}`) };
}

function claudeMinimum(family: string, version: number): number {
  if (family === 'haiku' && version < 5) return version < 4.5 ? 2048 : 4096;
  if (family === 'opus' && (version === 4.5 || version === 4.6)) return 4096;
  if (family === 'opus' && version === 4.7) return 2048;
  return version > 5 || (version === 5 && family !== 'sonnet') ? 512 : 1024;
}

export function cacheRulesFor(model: string | undefined, dialect: Dialect, asksForDay: boolean): CacheRules {
  const id = model?.toLowerCase() ?? '';
  if (dialect.name === 'openai' && !isClaude(id)) {
    const paysForWrites = Number(/gpt-(\d(\.\d)?)/.exec(id)?.[1]) >= 5.6;
    return {
      automatic: true,
      reportsWrites: paysForWrites,
      minimumTokens: 1024,
      step: 128,
      lifetime: (asksForDay ? 24 * 60 : paysForWrites ? 30 : 5) * MINUTE,
      dropsThinking: false,
    };
  }
  const { family, version } = claudeVersion(id);
  return {
    automatic: false,
    reportsWrites: true,
    minimumTokens: claudeMinimum(family, version),
    step: 0,
    lifetime: 5 * MINUTE,
    dropsThinking: version <= (family === 'opus' ? 4.1 : 4.5),
  };
}
