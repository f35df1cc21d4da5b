import type { Api, Section, Sections } from '../apis/api';
import { isBillingBlock } from '../apis/billing-header';
import { canonical } from '../apis/canonical';
import { itemsOf } from '../apis/sections';
import type { Segment } from '../apis/terms';
import type { Exchange } from '../formats/exchange';
import { asString, dig, isObject, type Json, type JsonObject, type JsonPath } from '../util/json';

/** The paths of the messages that a server holds start with this, since they are in no field of the body. */
export const HISTORY_FIELD = 'history';

/** A block with its text. */
export interface PromptBlock {
  readonly api: Api;
  readonly raw: Json;
  readonly role: string | undefined;
  /** Which tool, system block or message of its segment it belongs to. */
  readonly item: number;
  readonly itemPath: string;
  readonly rawItem: Json;
  /** Its place in the body as logged, such as `messages[4].content[0]`. */
  readonly path: string;
  /** It stands in a field that takes only plain text, such as `instructions`. */
  readonly isInTextField?: boolean;
}

export interface PromptSettings {
  /** By their paths in the body: those that key the cache, and those that are only suspected to. */
  readonly keyed: JsonObject;
  readonly suspect: JsonObject;
}

/** For a prompt whose start the server holds. */
export interface HeldText {
  readonly sections: Sections;
  /** Reads the whole chain from disk, so it is called only when the messages are needed. */
  messages(): readonly Json[];
}

/** A whole prompt, read back from disk. Its blocks line up with those of its outline. */
export class Prompt {
  readonly model: string | undefined;
  readonly settings: JsonObject;
  /** The first system block, where it is a header that the API leaves out of the prompt. */
  readonly billing: PromptBlock | undefined;
  private readonly api: Api;
  private readonly sections: Sections;
  private readonly made: Partial<Record<Segment, PromptBlock[]>> = {};

  constructor(
    readonly body: JsonObject,
    { api, model }: Exchange,
    readonly settingsByKind: PromptSettings,
    private readonly held?: HeldText,
  ) {
    this.api = api;
    this.model = model;
    this.settings = { ...settingsByKind.keyed, ...settingsByKind.suspect };
    this.sections = held?.sections ?? api.sections(body);
    const [raw] = itemsOf(this.sections.system);
    const path = 'system[0]';
    this.billing =
      raw && isBillingBlock(raw)
        ? { api, raw, role: undefined, item: 0, itemPath: path, rawItem: raw, path }
        : undefined;
  }

  blocks(segment: Segment): PromptBlock[] {
    return (this.made[segment] ??= blocksOfSections(this.sectionsOf(segment), segment, this.api));
  }

  private sectionsOf(segment: Segment): readonly Section[] {
    if (segment !== 'messages' || !this.held) return this.sections[segment];
    return [{ field: HISTORY_FIELD, items: this.held.messages(), firstIndex: 0 }, ...this.sections.messages];
  }
}

function blocksOfSections(sections: readonly Section[], segment: Segment, api: Api): PromptBlock[] {
  const blocks: PromptBlock[] = [];
  let item = 0;
  for (const { field, items, firstIndex, isTextField } of sections) {
    items.forEach((value, index) => {
      const itemPath = firstIndex === undefined ? field : `${field}[${firstIndex + index}]`;
      const role = api.roleOf(value, segment);
      for (const { at, raw } of api.blocksOf(value, segment))
        blocks.push({
          api,
          raw,
          role,
          item,
          itemPath,
          rawItem: value,
          path: itemPath + at,
          isInTextField: isTextField,
        });
      item++;
    });
  }
  return blocks;
}

export function canonicalOf({ raw, api }: PromptBlock): JsonObject {
  return canonical(raw, api.spelling);
}

export function toolNameOf({ raw, api }: PromptBlock): string {
  return api.toolNameOf(raw) ?? '';
}

/** Spells a path within a block's canonical form as it is in the log, where a string may stand for a text block. */
export function loggedPath(block: PromptBlock, inner: JsonPath): string {
  let path = block.path;
  let value: Json | undefined = block.raw;
  for (const canonicalStep of inner) {
    if (typeof value === 'string') break;
    const step = loggedKey(value, canonicalStep);
    path += typeof step === 'number' || !/^[\w$-]+$/.test(step) ? `[${JSON.stringify(step)}]` : `.${step}`;
    value = dig(value, step);
  }
  return path;
}

/** An API may take a key in several spellings, such as `inline_data` for `inlineData`. */
export function loggedKey(holder: Json | undefined, key: string | number): string | number {
  if (typeof key === 'number' || !isObject(holder) || key in holder) return key;
  return Object.keys(holder).find((logged) => logged.replaceAll('_', '').toLowerCase() === key.toLowerCase()) ?? key;
}

/** The text of a block that holds nothing else. A field beside a message's content, such as its name, is no such block. */
export function plainTextOf(block: PromptBlock): string | undefined {
  const { text, type, ...others } = canonicalOf(block);
  const isContent = block.path === block.itemPath || /(?:\]|\.content)$/.test(block.path);
  return isContent && (type ?? 'text') === 'text' && Object.keys(others).length === 0 ? asString(text) : undefined;
}
