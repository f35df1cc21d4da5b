import { asString, dig, type Json } from '../util/json';
import { isPlaceholder } from '../log/placeholders';
import { shorten } from '../util/text';
import { withoutSecrets } from '../secrets/secrets';
import type { Api } from './api';

const ASK_LENGTH = 120;

/** What agents wrap around the user's own words. */
const WRAPPERS = [
  /<system-reminder>.*?(<\/system-reminder>|$)/gs,
  /<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*/s,
  /^[^\n]{0,60}\(untrusted[^\n]{0,40}\n```json\n.*?\n```/gms,
  /^\s*\[\w{3} \d{4}-\d\d-\d\d [^\]\n]{0,30}\]/,
];

/** In a prompt this is mostly a hash, and stays readable. A title can do without one, and it may be a key. */
const LONG_HEX = /[\da-f]{32,}/gi;

/** The start of the user's own words in a text, on one line and without secrets. */
export function askOf(text: string): string | undefined {
  const words = WRAPPERS.reduce((rest, wrapper) => rest.replace(wrapper, ''), text).trim();
  if (!words) return undefined;
  const start = withoutSecrets(words.slice(0, ASK_LENGTH * 4)).replace(LONG_HEX, (hex) => '•'.repeat(hex.length));
  return shorten(start.replace(/\s+/g, ' '), ASK_LENGTH);
}

/** The start of the user's last words in these messages, if they hold more than tool results and reminders. */
export function askIn(messages: readonly Json[], api: Api): string | undefined {
  for (const message of messages.toReversed()) {
    if (api.roleOf(message, 'messages') !== 'user') continue;
    for (const { at, raw } of api.blocksOf(message, 'messages').toReversed()) {
      // A string in any other field is a name or an id.
      const text = asString(dig(raw, 'text')) ?? (/^(\.content|\.parts.*)?$/.test(at) ? asString(raw) : undefined);
      if (text === undefined || isPlaceholder(text)) continue;
      const ask = askOf(text);
      if (ask) return ask;
    }
  }
  return undefined;
}
