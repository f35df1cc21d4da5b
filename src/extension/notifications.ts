import { withoutBackticks } from '../present/visible-text';

/** A notification turns `[a](b)` into a link, which text from a log or from a workspace must not become. */
export function withoutLinks(message: string): string {
  return message.replaceAll('](', '] (');
}

/** Prepares one of our sentences for a notification, which cannot show backticks as code. */
export function forNotification(sentence: string): string {
  return withoutLinks(withoutBackticks(sentence));
}
