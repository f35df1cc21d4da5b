import type { Api } from '../../apis/api';
import type { Segment } from '../../apis/terms';
import { markerIn, textIn, withoutMarkers } from '../../apis/writing';
import { type CacheRules, markerFor } from '../../providers/cache-rules';
import { asArray, isObject, type Json, type JsonObject } from '../../util/json';
import { groupBy } from '../../util/maps';
import { refilled, type Written } from './lists';
import { isMarkerFor, takesMark } from './marks';
import { withPath } from './paths';
import { fieldOf, indexIn, isSameBlock, type Piece, type Source, withBlankLine } from './piece';

/** Writes the items of one segment, each from its group of pieces. */
export class ItemWriter {
  constructor(
    private readonly segment: Segment,
    private readonly api: Api,
    private readonly rules: CacheRules,
  ) {}

  /** `template` is the logged block whose item they are written into. Mostly this gives one item. */
  itemsOf(group: readonly Piece[], template: Source | undefined): Json[] {
    if (template && this.isAsLogged(group, template)) return [template.rawItem];
    const pieces = this.joined(group);
    if (template && fieldOf(template) !== '')
      return pieces.every((piece) => this.isLabel(piece)) ? [] : [this.filled(template, pieces)];

    const { writing } = this.api;
    const [first] = pieces;
    const staysString = typeof template?.raw === 'string' && pieces.length === 1 && !first?.mark;
    if (staysString) return [first?.text ?? template.raw];
    if (this.segment === 'system' && !template)
      return writing.systemItems(this.contentOf(pieces, writing.takesStrings));
    const isMessage = this.segment === 'messages' && (!template || typeof template.raw === 'string');
    if (!isMessage) return pieces.flatMap((piece) => this.partsOf(piece));
    return [{ role: 'user', [writing.contentField]: this.contentOf(pieces, writing.takesStrings) }];
  }

  /** Whether an element of a list is only a breakpoint, and one that is written afresh. */
  isMarkerElement(element: Json): boolean {
    const { api, rules } = this;
    return rules.marker !== undefined && api.outerBreakpointsOf(element).some(({ index }) => index < 0);
  }

  /** A block beside the content, such as the author's name. It is not enough for a message. */
  private isLabel({ source, raw, kind }: Piece): boolean {
    const isBeside = source !== undefined && !['', this.api.writing.contentField].includes(fieldOf(source));
    return isBeside && typeof raw === 'string' && kind === 'other';
  }

  private isAsLogged(group: readonly Piece[], { rawItem, itemPath, request }: Source): boolean {
    const { api, rules } = this;
    const blocks = api.blocksOf(rawItem, this.segment);
    const outer = new Map(api.outerBreakpointsOf(rawItem).map(({ index, value }) => [index, value]));
    return (
      blocks.length === group.length &&
      !(rules.marker && outer.has(-1)) &&
      group.every(({ source, raw, text, mark }, index) => {
        if (text !== undefined || source?.request !== request || source.path !== itemPath + blocks[index]?.at)
          return false;
        return !rules.marker || isMarkerFor(markerIn(raw, api.spelling) ?? outer.get(index), mark);
      })
    );
  }

  /** Text is a part of its own only where a breakpoint could end it. The pieces of one result are one result. */
  private joined(pieces: readonly Piece[]): Piece[] {
    const joined: Piece[] = [];
    for (const piece of pieces) {
      const last = joined.at(-1);
      const [before, after] = [last, piece].map((one) => one?.text ?? textIn(one?.raw));
      if (last && before !== undefined && after !== undefined && this.areJoined(last, piece)) {
        const text = withBlankLine(before, after);
        joined[joined.length - 1] = { ...(last.source ? last : piece), text, mark: piece.mark ?? last.mark };
      } else joined.push(piece);
    }
    return joined;
  }

  private areJoined(before: Piece, after: Piece): boolean {
    const { segment, api, rules } = this;
    if (isSameBlock(before.source, after.source))
      return !takesMark(before, segment, api, rules) || (isObject(before.raw) && textIn(before.raw) === undefined);
    const isContent = ({ source }: Piece): boolean =>
      !source || ['', api.writing.contentField].includes(fieldOf(source));
    const isAdded = !before.source || !after.source;
    return !rules.marker && isAdded && [before, after].every((one) => isContent(one) && one.kind !== 'tool-result');
  }

  /** The logged item, with these pieces in the place of its blocks. */
  private filled({ rawItem, itemPath, request }: Source, pieces: readonly Piece[]): JsonObject {
    const { api, rules } = this;
    const logged = rawItem as JsonObject;
    const loggedPaths = api.blocksOf(logged, this.segment).map(({ at }) => at);
    const byField = groupBy(pieces, ({ source }) => (source && fieldOf(source)) || api.writing.contentField);
    const fields = new Set([...loggedPaths.map((at) => /\w+/.exec(at)?.[0] ?? ''), ...byField.keys()]);

    let item = logged;
    for (const marker of rules.marker ? api.spelling.breakpointFields : []) item = withPath(item, marker, undefined);
    for (const field of fields) {
      const own = byField.get(field) ?? [];
      const isList =
        Array.isArray(logged[field]) ||
        own.some(({ source }) => indexIn(source?.path.slice(source.itemPath.length) ?? '') !== undefined);
      if (!isList) {
        const isContent = field === api.writing.contentField;
        const [only] = own;
        item = withPath(item, field, only && (isContent ? this.contentOf(own, true) : (only.text ?? only.raw)));
        continue;
      }
      const list = asArray(logged[field]);
      const blockPaths = new Set(loggedPaths);
      const roleAt = (index: number): 'block' | 'kept' | 'dropped' =>
        blockPaths.has(`.${field}[${index}]`)
          ? 'block'
          : this.isMarkerElement(list[index] as Json)
            ? 'dropped'
            : 'kept';
      const written = own.map((piece): Written => {
        const isOwn = piece.source?.request === request && piece.source.itemPath === itemPath;
        return { values: this.partsOf(piece), index: isOwn ? indexIn(piece.source.path) : undefined };
      });
      const values = refilled(list, roleAt, written);
      item = withPath(item, field, values.length > 0 ? values : undefined);
    }
    return item;
  }

  private contentOf(pieces: readonly Piece[], canBeString: boolean): Json[] | string {
    const [only] = pieces;
    const isPlain = canBeString && pieces.length === 1 && !only?.mark && !isObject(only?.raw);
    return (isPlain ? (only?.text ?? textIn(only?.raw)) : undefined) ?? pieces.flatMap((piece) => this.partsOf(piece));
  }

  /** A piece as the elements of a list. */
  private partsOf({ raw, text, mark }: Piece): Json[] {
    const { api, rules } = this;
    const { writing, spelling } = api;
    let part = raw ?? '';
    if (typeof part === 'string') part = writing.textPart(text ?? part);
    else if (text !== undefined && isObject(part))
      part = writing.resultWith(part, text) ?? (textIn(part) === undefined ? part : { ...part, text });

    if (!rules.marker || isMarkerFor(markerIn(part, spelling), mark)) return [part];
    const bare = withoutMarkers(part, spelling);
    const marker = mark && { [rules.marker.field]: markerFor(rules, mark) };
    return (marker && isObject(bare) ? writing.marked(bare, marker) : undefined) ?? [bare];
  }
}
