import { chatCompletionsApi } from '../apis/chat-completions';
import { messagesApi } from '../apis/messages';
import { HOUR } from '../util/durations';
import { AT_BREAKPOINTS, NO_CACHE, type Provider } from './cache-rules';
import { CACHE_CONTROL, claudeMarkerIn } from './markers';

const ANTHROPIC = /^api\.anthropic\.com$/;
const CLOUDS = /\.(?:amazonaws|googleapis)\.com$/;
const BEDROCK_ID = /anthropic\.claude/;

/** Family and version, from ids such as claude-3-5-haiku, claude-opus-4-20250514 and claude-sonnet-4.5. */
export function claudeVersion(model: string): { family: string; version: number } {
  const family = /opus|sonnet|haiku|fable|mythos/.exec(model)?.[0] ?? '';
  // An alias such as claude-sonnet-latest stands for the newest of its family.
  if (model.includes(`claude-${family}-latest`)) return { family, version: Infinity };
  const [, major = 'NaN', minor = '0'] = /claude-(?:[a-z]+-)?(\d)(?:[-.](\d)(?!\d))?/.exec(model) ?? [];
  return { family, version: Number(`${major}.${minor}`) };
}

function minimumTokensOf(family: string, version: number, isOnBedrock: boolean): number {
  if (family === 'haiku' && version < 5) return version < 4.5 ? 2048 : 4096;
  if (family === 'opus' && (version === 4.5 || version === 4.6)) return 4096;
  if (family === 'opus' && version === 4.7) return isOnBedrock ? 4096 : 2048;
  return version > 5 || (version === 5 && family !== 'sonnet') ? 512 : 1024;
}

/** Claude, wherever it is served. The ARN of a Bedrock profile does not name its model, which is most often Claude. */
export const claude: Provider = {
  hosts: ANTHROPIC,
  models: /claude|anthropic|\b(?:opus|sonnet|haiku)\b|arn:aws/,
  rulesFor({ model, api }, host = '') {
    if (ANTHROPIC.test(host) && api === chatCompletionsApi)
      return { ...NO_CACHE, remedies: [{ kind: 'other-api', api: messagesApi.name, field: CACHE_CONTROL.field }] };
    const marker = claudeMarkerIn(api);
    const isDirect = ANTHROPIC.test(host) || CLOUDS.test(host);
    const { family, version } = claudeVersion(model);
    const isOnBedrock = BEDROCK_ID.test(model);
    return {
      ...AT_BREAKPOINTS,
      marker,
      remedies: marker && !isDirect ? [{ kind: 'pass-markers-on', field: marker.field }] : [],
      minimumTokens: minimumTokensOf(family, version, isOnBedrock),
      longerLifetime: isOnBedrock && version < 4.5 ? undefined : { ttl: '1h', lifetime: HOUR },
      dropsThinking: version <= (family === 'opus' ? 4.1 : 4.5),
      mediaKeysMessages: true,
      keyedSettings: ['thinking', 'toolChoice', 'effort', 'format', 'speed'],
      suspectSettings: [],
      defaultSettings: {
        ...AT_BREAKPOINTS.defaultSettings,
        thinking: [version >= 5 ? 'adaptive' : 'disabled'],
        effort: [(family === 'opus' || family === 'haiku') && version >= 5.5 ? 'medium' : 'high'],
      },
    };
  },
};
