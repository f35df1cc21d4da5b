import type { PromptSource, Request } from '../../analysis/model';
import { type Segment, SEGMENTS, USUAL_TTL } from '../../apis/terms';
import { blocksOf, keyOfAll, sizeOfAll, sizeUpTo } from '../../prompt/block-list';
import { EMPTY_KEY, fold } from '../../prompt/fold';
import { plainTextOf, type Prompt } from '../../prompt/prompt';
import { type Block, type Draft, isWhole, type Line, OWN, type WholeRequest } from '../draft';
import { keyOfLines, linesIn } from '../text';
import { repeatedKeysIn, withIds } from './line-ids';

/** A later message of this size may hold text that other conversations send too, such as a handbook. */
const LONG_MESSAGE_BYTES = 3000;

/** Whether it has text that its predecessor lacks, and that a change may move or `repeatsIn` has to compare. */
export function needsText({ outline, previous }: WholeRequest): boolean {
  if (!previous || !isWhole(previous) || outline.blocksBeforeReply === undefined) return true;
  if (keyOfAll(outline.system) !== keyOfAll(previous.outline.system)) return true;
  const added = sizeOfAll(outline.messages) - sizeUpTo(outline.messages, outline.blocksBeforeReply);
  return outline.ask !== undefined && added >= LONG_MESSAGE_BYTES;
}

/** The text of a logged block. */
interface Text {
  readonly lines: readonly Line[];
  readonly key: number;
  readonly isInTextField: boolean | undefined;
}

/** The requests as they were logged. They must be in order of start. It yields after each prompt that it reads. */
export function* draftsOf(
  requests: readonly Request[],
  conversationOf: (request: Request) => number,
  promptOf: PromptSource,
): Generator<void, Draft[]> {
  const texts = new Map<number, Text | undefined>();
  const indexes = new Map<Request | undefined, number>(requests.map((request, index) => [request, index]));
  for (const [index, request] of requests.entries()) {
    if (!isWhole(request) || (indexes.has(request.previous) && !needsText(request))) continue;
    readTexts(request, request.previous ?? requests[index - 1], promptOf, texts);
    yield;
  }

  const repeatedKeys = repeatedKeysIn([...texts.values()].map((text) => text?.lines ?? []));
  for (const [key, text] of texts) if (text) texts.set(key, { ...text, lines: withIds(text.lines, repeatedKeys) });

  const drafts = requests.map((request): Draft => {
    const { cached, rules, exchange } = request;
    const isLonger = cached !== undefined && cached.lifetime === rules.longerLifetime?.lifetime;
    return {
      request,
      ...(isWhole(request) ? segmentsOf(request, texts) : { tools: [], system: [], messages: [] }),
      previous: indexes.get(request.previous),
      conversation: conversationOf(request),
      examples: 0,
      time: exchange.time,
      settingsFrom: request,
      cacheKeyFrom: request,
      hostFrom: request,
      storesOnlyAtMarks: false,
      ttlWithoutPrompt: isWhole(request) ? undefined : isLonger ? rules.longerLifetime?.ttl : USUAL_TTL,
    };
  });
  return withExamples(drafts);
}

/** `similar` is a request that was read before, and probably has much the same text in the same places. */
function readTexts(
  request: WholeRequest,
  similar: Request | undefined,
  promptOf: PromptSource,
  texts: Map<number, Text | undefined>,
): void {
  let prompt: Prompt | undefined;
  for (const segment of ['system', 'messages'] as const) {
    const earlier = similar?.outline ? blocksOf(similar.outline[segment]) : [];
    for (const [index, { key, kind, assistant }] of blocksOf(request.outline[segment]).entries()) {
      if (kind !== 'other' || assistant || texts.has(key)) continue;
      const block = (prompt ??= promptOf(request)).blocks(segment)[index];
      const lines = linesIn((block && plainTextOf(block)) ?? '', OWN, texts.get(earlier[index]?.key ?? NaN)?.lines);
      const { isInTextField } = block ?? {};
      texts.set(key, lines.length > 0 ? { lines, key: keyOfLines(lines, false), isInTextField } : undefined);
    }
  }
}

function segmentsOf(request: WholeRequest, texts: ReadonlyMap<number, Text | undefined>): Record<Segment, Block[]> {
  const { outline, rules } = request;
  const marks = new Map(rules.marker ? outline.breakpoints.map(({ end, ttl }) => [end, ttl ?? USUAL_TTL]) : []);
  let end = 0;
  const [tools = [], system = [], messages = []] = SEGMENTS.map((segment) =>
    blocksOf(outline[segment]).map(({ key, size, kind, assistant }, index): Block => {
      const text = kind === 'other' ? texts.get(key) : undefined;
      return {
        key: text?.key ?? key,
        size,
        kind,
        assistant,
        origin: { request, segment, index },
        lines: text?.lines,
        isInTextField: segment === 'system' && text?.isInTextField,
        mark: marks.get(++end),
      };
    }),
  );
  return { tools, system, messages };
}

/** Replies that several conversations have from their first request on were written by the programmer. */
function withExamples(drafts: readonly Draft[]): Draft[] {
  const replyEndsOf = ({ messages }: Draft): { key: number; end: number }[] => {
    let key = EMPTY_KEY;
    return messages.flatMap((block, at) => {
      key = fold(key, block.key);
      return block.assistant && messages[at + 1]?.assistant === false ? { key, end: at + 1 } : [];
    });
  };
  const counts = new Map<number, number>();
  for (const draft of drafts.filter(({ request }) => !request.previous))
    for (const { key } of replyEndsOf(draft)) counts.set(key, (counts.get(key) ?? 0) + 1);
  if (counts.size === 0) return [...drafts];
  return drafts.map((draft) => {
    const examples = replyEndsOf(draft).findLast(({ key }) => (counts.get(key) ?? 0) > 1)?.end;
    return examples ? { ...draft, examples } : draft;
  });
}
