import type { DefaultAddresses, Provider } from './types';

export interface ProviderFacts {
  variable: string;
  /** What the provider's own SDK expects its variable to end in. */
  variableSuffix: string;
  /** The API's version, and the paths that need it in front if the client has left it out. */
  version?: { prefix: string; paths: RegExp };
}

export const PROVIDERS: Record<Provider, ProviderFacts> = {
  anthropic: {
    variable: 'ANTHROPIC_BASE_URL',
    variableSuffix: '',
    version: { prefix: '/v1', paths: /^\/(messages|models|files|skills)\b/ },
  },
  openai: {
    variable: 'OPENAI_BASE_URL',
    variableSuffix: '/v1',
    // Azure has paths of its own.
    version: { prefix: '/v1', paths: /^\/(?!openai\/|deployments\/)./ },
  },
  gemini: {
    variable: 'GOOGLE_GEMINI_BASE_URL',
    variableSuffix: '',
    version: { prefix: '/v1beta', paths: /^\/(models|cachedContents|files)\b/ },
  },
  azure: { variable: 'AZURE_OPENAI_ENDPOINT', variableSuffix: '' },
};

export function isProvider(name: string): name is Provider {
  return Object.hasOwn(PROVIDERS, name);
}

/** An older name for `OPENAI_BASE_URL`. LangChain reads it first, LiteLLM second, and OpenAI's own SDKs never. */
export const OPENAI_ALIAS = 'OPENAI_API_BASE';

/** The alias has an address of its own, so that its host gets only the calls of clients that read it. */
export const ALIAS_ROUTE = 'openai-api-base';

/** Goes before the provider's name in the address for a client that reads no variable. */
export const DIRECT = 'direct';

export const DEFAULT_ADDRESSES: DefaultAddresses = {
  anthropic: 'https://api.anthropic.com',
  openai: 'https://api.openai.com',
  gemini: 'https://generativelanguage.googleapis.com',
  chatgpt: 'https://chatgpt.com/backend-api/codex',
};
