import { findProvider } from '@pydantic/genai-prices';
import { cacheRulesFor, isOnThisMachine } from '../providers';
import type { Scrambler } from './scrambler';

/** The parts of a model's name that are the user's own. */
const PRIVATE_IN_MODEL = new RegExp(
  [
    // The account in an ARN, and a resource that was made in it.
    String.raw`(?<=arn:aws[^:]*:[^:]*:[^:]*:)\d+`,
    String.raw`(?<=(?:application-inference-profile|(?:provisioned|custom|imported)-model[\w-]*|prompt|endpoint)/).+`,
    // Who tuned a model, and the name that they gave it.
    '(?<=ft:[^:]*:).+',
    String.raw`(?<=\b(?:projects|accounts|endpoints|deployments|tunedModels)/)(?!fireworks/)[^/]+`,
    // The folder of a file of weights.
    String.raw`^(?:[/~.]|[A-Za-z]:[/\\]).*[/\\]`,
  ].join('|'),
  'g',
);

/** A model's name gives its rules and its prices, so it stays, but for accounts, projects and folders. */
export function redactedModel(model: string, scrambler: Scrambler): string {
  return model.replace(PRIVATE_IN_MODEL, (part) => scrambler.text(part));
}

/** What the analysis takes from a host: whose cache rules and whose prices apply, and whether it may be a mock. */
function meaningOf(host: string): string {
  const rules = cacheRulesFor(host, { model: '', hasBreakpoints: false });
  return JSON.stringify([rules, findProvider({ providerApiUrl: `https://${host}/` })?.id, isOnThisMachine(host)]);
}

/** Keeps only the parts of a host that tell its provider, as `openai.azure.com` in `acme.openai.azure.com`. */
export function redactedHost(host: string, scrambler: Scrambler): string {
  const meaning = meaningOf(host);
  let redacted = host;
  for (const { 0: part, index } of host.matchAll(/[^.:-]+/g)) {
    const without = redacted.slice(0, index) + scrambler.text(part) + redacted.slice(index + part.length);
    if (meaningOf(without) === meaning) redacted = without;
  }
  return redacted;
}
