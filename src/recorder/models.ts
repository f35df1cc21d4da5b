import { isLocal } from '../providers';
import { dig, type Json, tryParse } from '../util/json';
import type { BodyCopy } from './body-copy';
import type { Provider } from './types';

/** Whole names, as each provider's own API takes them. `openai/gpt-5` is a gateway's, and `gpt-oss` runs elsewhere. */
const OWN_MODELS: Partial<Record<Provider, RegExp>> = {
  anthropic: /^claude-[\w.-]+$/,
  openai:
    /^(gpt-(?!oss|j\b|neo)|chat(gpt)?-|o\d\b|codex-|computer-use-|text-embedding-(3|ada)-|(omni|text)-moderation-|whisper-1|tts-1|dall-e-|sora-|davinci-|babbage-|pmpt_)[\w.-]*$|^ft:/,
  gemini:
    /^(models\/)?(gemini|gemma|imagen|veo|lyria|learnlm|nano-banana|deep-research|(text-)?embedding|aqa)\b[\w.-]*$/,
};

const MODEL_IN_PATH = /\/models\/(.+)(?::|%3A)\w+$/;
/** The providers want a model in these calls. A server that runs only one may not. */
const NEEDS_MODEL = /(?<!\/threads\/[^/]+)\/(messages|responses|completions|embeddings)\/?$/;
const UPLOAD = /\/(files|uploads)(\/|$)/;

/** An upload names no model, and may be too large to hold. */
export function mayNameModel(method: string | undefined, path: string): boolean {
  return method === 'POST' && (MODEL_IN_PATH.test(path) || !UPLOAD.test(path));
}

interface Call {
  path: string;
  headers: { 'content-type'?: string; 'content-encoding'?: string };
  body: BodyCopy;
}

/** Whether the call asks for one of the provider's own models, or is of a kind that needs none. */
export async function suitsProvider(provider: Provider, { path, headers, body }: Call): Promise<boolean> {
  const fields = await fieldsOf(body, headers);
  if (fields === undefined) return false;
  // A prompt that is stored at OpenAI brings its model with it.
  const model = MODEL_IN_PATH.exec(path)?.[1] ?? dig(fields, 'model') ?? dig(fields, 'prompt', 'id');
  if (model === undefined) return !NEEDS_MODEL.test(path);
  return typeof model === 'string' && OWN_MODELS[provider]?.test(model) === true && !isLocal(undefined, model);
}

/** Undefined for a body that cannot be read. Sound and pictures are sent as forms, and all else as JSON. */
async function fieldsOf(body: BodyCopy, headers: Call['headers']): Promise<Json | undefined> {
  const decoded = body.text(headers['content-encoding']);
  if (decoded.kind === 'unreadable') return undefined;
  const type = headers['content-type'] ?? '';
  if (!type.startsWith('multipart/')) return tryParse(decoded.text || '{}');
  const form = await new Response(decoded.text, { headers: { 'content-type': type } })
    .formData()
    .catch(() => undefined);
  const model = form?.get('model');
  return form && (typeof model === 'string' ? { model } : {});
}
