import type { PromptSource } from '../../analysis/model';
import { SEGMENTS, USUAL_TTL } from '../../apis/terms';
import { textIn } from '../../apis/writing';
import type { Prompt } from '../../prompt/prompt';
import { cacheKeyFieldIn } from '../../providers/cache-rules';
import { digDotted, type JsonObject, sortedJson } from '../../util/json';
import { type Block, type Draft, isWhole, textOf, type WholeRequest } from '../draft';
import { type Pieces, withAcceptedMarks, withTopMarker } from './marks';
import { ownPartOf, withoutStoredPrompt } from './own-part';
import { withPath } from './paths';
import type { Piece } from './piece';
import { withPrompt } from './prompt-fields';
import { Sources } from './sources';
import { withTextField } from './text-field';

/** Turns drafts into request bodies, each in its own API's shape. A body shares with the log all that is unchanged. */
export class BodyWriter {
  private readonly sources: Sources;

  constructor(promptOf: PromptSource) {
    this.sources = new Sources(promptOf);
  }

  /** The log must have the request's body. If it lacks a part of the prompt, only the settings are changed. */
  bodyOf(draft: Draft): JsonObject {
    const { request } = draft;
    const prompt = this.sources.promptOf(request);
    const isChanged = isWhole(request) && !hasLoggedPrompt(draft, request, prompt);
    return this.withSettings(isChanged ? this.withDraft(draft, request, prompt) : prompt.body, draft, prompt);
  }

  private withDraft(draft: Draft, request: WholeRequest, prompt: Prompt): JsonObject {
    const { rules, exchange } = request;
    const [tools = [], system = [], messages = []] = SEGMENTS.map((segment) =>
      draft[segment].map((block): Piece => {
        const { origin, kind, isRewritten, lines = [], mark, isInTextField = false } = block;
        const source = origin && this.sources.at(origin, request, prompt);
        const text = isRewritten || !origin ? textOf(lines) : undefined;
        const piece = { source, raw: source?.raw, text, kind, mark: rules.marker && mark, isInTextField };
        if (origin?.segment === segment) return piece;
        // Text from another segment brings none of the fields that it had there.
        const plain = text ?? textIn(piece.raw);
        return { ...piece, source: undefined, raw: plain === undefined ? piece.raw : undefined, text: plain };
      }),
    );
    const all = { tools, system: withoutStoredPrompt(system, exchange.api), messages };
    const [body, pieces] = withTopMarker(prompt.body, all, exchange.api, rules);
    const marked = withAcceptedMarks(pieces, exchange.api, rules);
    const placed = { ...marked, system: withTextField(marked.system, rules) };
    return withPrompt(body, withoutEmptyText(ownPartOf(placed, request, body)), request);
  }

  private withSettings(logged: JsonObject, draft: Draft, prompt: Prompt): JsonObject {
    const { request, settingsFrom, cacheKeyFrom, storesOnlyAtMarks } = draft;
    const { api } = request.exchange;
    let body = logged;

    if (settingsFrom !== request) {
      const other = this.sources.promptOf(settingsFrom);
      for (const [path, setting] of Object.entries(api.settings)) {
        const [own, wanted] = [prompt, other].map(({ settingsByKind }) => sortedJson(settingsByKind.keyed[path]));
        if (setting !== 'cacheKey' && own !== wanted) body = withPath(body, path, digDotted(other.body, path));
      }
    }
    const keyField = cacheKeyFieldIn(api);
    if (keyField && cacheKeyFrom !== request)
      body = withPath(body, keyField, digDotted(this.sources.promptOf(cacheKeyFrom).body, keyField));

    const { onlyAtMarks } = request.rules;
    return storesOnlyAtMarks && onlyAtMarks ? withPath(body, onlyAtMarks.path, onlyAtMarks.value) : body;
  }
}

function hasLoggedPrompt(draft: Draft, request: WholeRequest, prompt: Prompt): boolean {
  const { outline, rules } = request;
  const marks = new Map(outline.breakpoints.map(({ end, ttl }) => [end, ttl ?? USUAL_TTL]));
  let end = 0;
  return SEGMENTS.every((segment) => {
    const isAsLogged = ({ origin, isRewritten, isInTextField, mark }: Block, index: number): boolean =>
      origin?.request === request &&
      origin.segment === segment &&
      origin.index === index &&
      !isRewritten &&
      (!rules.marker || mark === marks.get(++end)) &&
      (segment !== 'system' || !isInTextField === !prompt.blocks(segment)[index]?.isInTextField);
    return draft[segment].length === outline[segment].length && draft[segment].every(isAsLogged);
  });
}

/** Hosts refuse a part with no text. A result must stay, even if it says nothing. */
function withoutEmptyText({ tools, system, messages }: Pieces): Pieces {
  const hasText = ({ text, kind }: Piece): boolean => text?.trim() !== '' || kind === 'tool-result';
  return { tools, system: system.filter(hasText), messages: messages.filter(hasText) };
}
