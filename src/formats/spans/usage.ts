import { type LoggedCounts, usageFrom } from '../../apis/counts';
import { flatVercelCounts, libraryCounts } from '../../apis/library-usage';
import { messagesApi } from '../../apis/messages';
import type { Outcome } from '../../apis/outcome';
import { responsesApi } from '../../apis/responses';
import { readUsage } from '../../apis/usage';
import { asCount } from '../../util/fields';
import { asString, dig, isObject, type JsonObject } from '../../util/json';
import { parsed } from '../normalised-call';

export type SpanUsage = Pick<Outcome, 'usage' | 'partialUsage'>;

const genAi = (...names: string[]): string[] => names.map((name) => `gen_ai.usage.${name}`);

const NAMES = {
  prompt: [...genAi('input_tokens', 'prompt_tokens'), 'llm.token_count.prompt'],
  output: [...genAi('output_tokens', 'completion_tokens'), 'llm.token_count.completion'],
  total: [...genAi('total_tokens'), 'llm.usage.total_tokens', 'llm.token_count.total'],
  read: [
    ...genAi('cache_read.input_tokens', 'cache_read_input_tokens', 'details.cache_read_tokens', 'input_tokens.cached'),
    'llm.token_count.prompt_details.cache_read',
  ],
  write: [
    ...genAi(
      'cache_creation.input_tokens',
      'cache_write.input_tokens',
      'cache_creation_input_tokens',
      'details.cache_write_tokens',
    ),
    'llm.token_count.prompt_details.cache_write',
  ],
};

export function countIn(attributes: JsonObject, count: keyof typeof NAMES): number | undefined {
  return NAMES[count].map((name) => asCount(attributes[name])).find((found) => found !== undefined);
}

/** Reads the usage in the spans of one log. */
export class UsageReader {
  /** By the conventions the input includes the cached tokens, but some libraries pass on Anthropic's own count. */
  private readonly leavesOutCache = new Set<string | undefined>();

  read(attributes: JsonObject, model: string | undefined): SpanUsage {
    const ofVercel = 'ai.operationId' in attributes ? vercelUsageIn(attributes) : {};
    if (ofVercel.usage) return ofVercel;
    const input = countIn(attributes, 'prompt');
    if (input === undefined) return ofVercel;
    const [read, write] = cacheCountsIn(attributes);
    const cached = (read ?? 0) + (write ?? 0);
    if (/claude/i.test(model ?? '') && input < cached) this.leavesOutCache.add(model);
    const prompt = this.leavesOutCache.has(model) ? input + cached : input;
    return usageFrom({
      prompt,
      read,
      write,
      output: countIn(attributes, 'output'),
      total: countIn(attributes, 'total'),
    });
  }
}

/** OpenInference for LangChain.js gives them only within the reply. */
function cacheCountsIn(attributes: JsonObject): (number | undefined)[] {
  const own = [countIn(attributes, 'read'), countIn(attributes, 'write')];
  if (own.some((count) => count !== undefined)) return own;
  const reply = dig(parsed(attributes['output.value']), 'generations', 0, 0, 'message', 'kwargs');
  return ['cache_read', 'cache_creation'].map((name) =>
    asCount(dig(reply, 'usage_metadata', 'input_token_details', name)),
  );
}

function vercelUsageIn(attributes: JsonObject): SpanUsage {
  const at = (name: string): number | undefined => asCount(attributes[`ai.usage.${name}`]);
  const providerMetadata = parsed(attributes['ai.response.providerMetadata']);
  const [inputTokens, outputTokens] = [
    at('inputTokens') ?? at('promptTokens'),
    at('outputTokens') ?? at('completionTokens'),
  ];
  const anthropics = dig(providerMetadata, 'anthropic', 'usage');
  if (isObject(anthropics)) return readUsage({ ...anthropics, output_tokens: outputTokens }, messagesApi);
  if (inputTokens === undefined) return {};

  const usage = { inputTokens, outputTokens, cachedInputTokens: at('cachedInputTokens'), providerMetadata };
  const [cacheReadTokens, cacheWriteTokens] = ['Read', 'Write'].map((kind) =>
    at(`inputTokenDetails.cache${kind}Tokens`),
  );
  const isOfClaude = /anthropic|bedrock/.test(asString(attributes['ai.model.provider']) ?? '');
  const counts: LoggedCounts | undefined =
    cacheReadTokens === undefined
      ? flatVercelCounts(usage, isOfClaude ? messagesApi : responsesApi)
      : libraryCounts({ ...usage, inputTokenDetails: { cacheReadTokens, cacheWriteTokens } }, responsesApi);
  // From version 6, the input includes the cached tokens for every provider.
  const version = Number(/\bai\/(\d+)/.exec(asString(attributes['ai.request.headers.user-agent']) ?? '')?.[1]);
  return counts ? usageFrom(version >= 6 ? { ...counts, prompt: inputTokens, input: undefined } : counts) : {};
}
