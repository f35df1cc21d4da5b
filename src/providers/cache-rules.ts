import type { CacheOptions, Setting } from '../apis/api';
import { chatCompletionsApi } from '../apis/chat-completions';
import type { Exchange } from '../formats/exchange';
import { HOUR, MINUTE } from '../log/durations';

/** How a provider caches for a model. See docs/providers.md. */
export interface CacheRules {
  /** It stores the whole prompt unasked. Otherwise it stores only up to a breakpoint. */
  readonly storesUnasked: boolean;
  /** A read can end anywhere in a shared start. Otherwise it ends where an entry does. */
  readonly readsAnyPrefix: boolean;
  /** How many positions a breakpoint looks back for an entry, itself included. */
  readonly lookback: number;
  readonly reportsWrites: boolean;
  readonly minimumTokens: number;
  /** Reads come in multiples of this, so a loss up to it is no break. */
  readonly step: number;
  /** An entry lasts at least this long, unless it asks for an hour. */
  readonly lifetime: number;
  /** Past its lifetime an entry often lasts until this, so its loss is predicted only afterwards. */
  readonly longestLifetime: number;
  readonly offersOneHourEntries: boolean;
  /** The server drops the thinking of earlier turns when a new one starts. */
  readonly dropsThinking: boolean;
  /** Whether a prompt has images, or citations, is part of the key of its messages. */
  readonly mediaKeysMessages: boolean;
  /** The settings that are part of the key of the messages. */
  readonly keyedSettings: readonly Setting[];
  /** Leaving a setting out means the same as this word. */
  readonly defaultSettings: Partial<Record<Setting, string>>;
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

const defaultSettings = { thinking: 'disabled', toolChoice: 'auto', speed: 'standard' };

export function cacheRulesFor({ model, api }: Pick<Exchange, 'model' | 'api'>, options: CacheOptions): CacheRules {
  const id = model?.toLowerCase() ?? '';
  if (api === chatCompletionsApi && !/claude|anthropic/.test(id)) {
    const paysForWrites = Number(/gpt-(\d(\.\d)?)/.exec(id)?.[1]) >= 5.6;
    return {
      storesUnasked: true,
      readsAnyPrefix: true,
      lookback: Infinity,
      reportsWrites: paysForWrites,
      minimumTokens: 1024,
      step: 128,
      lifetime: options.lifetime ?? (paysForWrites ? 30 : 5) * MINUTE,
      longestLifetime: HOUR,
      offersOneHourEntries: false,
      dropsThinking: false,
      mediaKeysMessages: false,
      keyedSettings: ['format', 'effort', 'cacheKey'],
      defaultSettings,
    };
  }
  const { family, version } = claudeVersion(id);
  return {
    storesUnasked: false,
    readsAnyPrefix: false,
    lookback: 20,
    reportsWrites: true,
    minimumTokens: claudeMinimum(family, version),
    step: 0,
    lifetime: 5 * MINUTE,
    longestLifetime: 0,
    offersOneHourEntries: true,
    dropsThinking: version <= (family === 'opus' ? 4.1 : 4.5),
    mediaKeysMessages: true,
    keyedSettings: ['thinking', 'toolChoice', 'effort', 'format', 'speed'],
    defaultSettings,
  };
}
