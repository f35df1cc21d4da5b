/** A notification turns `[a](b)` into a link, which text from a log or from a workspace must not become. */
export function withoutLinks(message: string): string {
  return message.replaceAll('](', '] (');
}
