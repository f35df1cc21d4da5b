const MIN_CACHED_TOKENS = 1024;
const AUTOMATIC_STEP = 128;

const withoutMarker = (key, value) => (key === 'cache_control' ? undefined : value);
const asList = (value) => (value === undefined ? [] : [value].flat());
const asBlocks = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : asList(content));

/** Each prefix of a prompt that ends with a block, at four characters a token. */
function prefixesOf(model, blocks) {
  let text = model;
  return blocks.map((block) => {
    text += JSON.stringify(block, withoutMarker);
    return { text, tokens: Math.ceil(text.length / 4), isMarked: Boolean(block.cache_control) };
  });
}

/** A prompt cache with no expiry and no limit on how far it looks back. Each key has its own. */
export class MockCache {
  entries = new Set();

  /** Anthropic's: it stores the prefixes that end at a `cache_control`. */
  marked(key, body) {
    const messages = asList(body.messages).flatMap(({ content }) => asBlocks(content));
    const prefixes = prefixesOf(body.model, [...asList(body.tools), ...asBlocks(body.system), ...messages]);
    if (body.cache_control && prefixes.length > 0) prefixes.at(-1).isMarked = true;
    const stored = prefixes.filter(({ isMarked, tokens }) => isMarked && tokens >= MIN_CACHED_TOKENS);
    const cached = stored.at(-1)?.tokens ?? 0;
    const read = this.readAndStore(
      key,
      prefixes.filter(({ tokens }) => tokens <= cached),
      stored,
    );
    return { total: prefixes.at(-1)?.tokens ?? 0, read, written: cached - read };
  }

  /** OpenAI's and Gemini's: it stores every prefix that is long enough. */
  automatic(key, model, ...parts) {
    const prefixes = prefixesOf(model, parts.flatMap(asList));
    const stored = prefixes.filter(({ tokens }) => tokens >= MIN_CACHED_TOKENS);
    const read = this.readAndStore(key, prefixes, stored);
    return { total: prefixes.at(-1)?.tokens ?? 0, read: read - (read % AUTOMATIC_STEP) };
  }

  readAndStore(key, readable, stored) {
    const read = readable.findLast(({ text }) => this.entries.has(key + text))?.tokens ?? 0;
    for (const { text } of stored) this.entries.add(key + text);
    return read;
  }
}
