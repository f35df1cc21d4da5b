import { FileFault, MAX_LINE_BYTES } from './faults';

/** PyYAML makes an alias of each object that comes again, such as a list of headers. */
const MAX_ALIASES = 10_000;

/**
 * The items of a YAML document's list as JSON Lines, each with `"yamlList": FIELD`. Binary data becomes `{"base64": …}`.
 * An alias can reach back to any earlier item, so the document is parsed whole.
 */
export async function* yamlRecords(
  chunks: AsyncIterable<Buffer>,
  field: string,
  startLines: number[],
): AsyncGenerator<Buffer> {
  const pieces: Buffer[] = [];
  let length = 0;
  for await (const chunk of chunks) {
    if ((length += chunk.length) > MAX_LINE_BYTES) throw new FileFault('yaml-too-large');
    pieces.push(chunk);
  }
  const { isNode, isSeq, LineCounter, parseDocument } = await import('yaml');
  const lineCounter = new LineCounter();
  const document = parseDocument(Buffer.concat(pieces).toString(), {
    lineCounter,
    prettyErrors: false,
    uniqueKeys: false,
    // Ruby writes the second.
    customTags: ['tag:yaml.org,2002:binary', '!binary'].map((tag) => ({
      tag,
      resolve: (base64: string) => ({ base64 }),
    })),
  });
  const list = document.get(field);
  if (document.errors.length > 0 || !isSeq(list)) throw new FileFault('cut-or-garbled');
  for (const item of list.items) startLines.push(lineCounter.linePos((isNode(item) && item.range?.[0]) || 0).line);
  let lines: string[];
  try {
    const items = list.toJS(document, { maxAliasCount: MAX_ALIASES }) as object[];
    lines = items.map((item) => `${JSON.stringify({ yamlList: field, ...item })}\n`);
  } catch {
    // An alias leads nowhere, or in a circle.
    throw new FileFault('cut-or-garbled');
  }
  for (const line of lines) yield Buffer.from(line);
}
