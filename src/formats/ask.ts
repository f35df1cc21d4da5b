import { asArray, asString, dig, type Json } from '../log/json';
import { isPlaceholder } from './redaction';
import { withoutSecrets } from '../secrets/secrets';

const ASK_LENGTH = 120;

/** What agents wrap around the user's own words. */
const WRAPPERS = [
  /<system-reminder>.*?(<\/system-reminder>|$)/gs,
  /<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*/s,
  /^[^\n]{0,60}\(untrusted[^\n]{0,40}\n```json\n.*?\n```/gms,
  /^\s*\[\w{3} \d{4}-\d\d-\d\d [^\]\n]{0,30}\]/,
];

/** The start of the user's last words in these messages, if they hold more than tool results and reminders. */
export function askIn(messages: readonly Json[]): string | undefined {
  for (const message of messages.toReversed()) {
    if (dig(message, 'role') !== 'user') continue;
    const content = dig(message, 'content');
    const texts =
      typeof content === 'string' ? [content] : asArray(content).map((block) => asString(dig(block, 'text')));
    for (const text of texts.reverse()) {
      if (text === undefined || isPlaceholder(text)) continue;
      const words = WRAPPERS.reduce((rest, wrapper) => rest.replace(wrapper, ''), text).trim();
      if (words) return shorten(withoutSecrets(words.slice(0, ASK_LENGTH * 4)).replace(/\s+/g, ' '), ASK_LENGTH);
    }
  }
  return undefined;
}

/** At most `length` code points and an ellipsis. The result is a copy: a slice would keep the whole text alive. */
export function shorten(text: string, length: number): string {
  const start = Array.from(text.slice(0, length * 2 + 1));
  return start.length > length ? `${start.slice(0, length).join('')}…` : start.join('');
}
