import { geminiApi } from '../apis/gemini';
import { DAY } from '../util/durations';
import { AUTOMATIC, type Provider } from './cache-rules';
import { CACHE_CONTROL } from './markers';
import type { Remedy } from './remedy';

export const gemini: Provider = {
  hosts: /^(?:generativelanguage|cloudcode-pa)\.googleapis\.com$/,
  models: /gemini/,
  rulesFor({ model, api, namesCache, hasBreakpoints }) {
    const remedies: Remedy[] = [];
    if (hasBreakpoints) remedies.push({ kind: 'remove-markers', field: CACHE_CONTROL.field });
    if (api === geminiApi && !namesCache) remedies.push({ kind: 'best-effort' });
    // Google promises no lifetime, and says only that an entry lasts a day at most.
    const rules = {
      ...AUTOMATIC,
      minimumTokens: /gemini-[12]/.test(model) ? 2048 : 4096,
      slack: 4096,
      lifetime: DAY,
      remedies,
    };
    // A cache that was made ahead of time is read whole, and nothing after it is stored.
    return namesCache ? { ...rules, storesUnasked: false } : rules;
  },
};
