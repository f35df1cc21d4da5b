import { asString, dig, type Json, type JsonObject, type JsonPath } from '../log/json';
import { isBillingBlock, piecesOf, roleOf } from './block';
import { type Dialect, type Section, type Segment, settingsOf } from './dialect';
import { dialectOf } from './dialects';

/** A block with its text. */
export interface Part {
  readonly raw: Json;
  readonly role: string | undefined;
  /** Which tool, system block or message of its segment it belongs to. */
  readonly item: number;
  readonly itemPath: string;
  /** Its place in the body as logged, such as `messages[4].content[0]`. */
  readonly path: string;
}

/** A whole prompt, read back from disk. Its parts line up with the blocks of its outline. */
export class Prompt {
  readonly settings: JsonObject;
  /** The first system block, where it is a header that the API leaves out of the prompt. */
  readonly billing: Part | undefined;
  private readonly dialect: Dialect;
  private readonly sections: Record<Segment, Section>;
  private readonly made: Partial<Record<Segment, Part[]>> = {};

  constructor(
    readonly body: JsonObject,
    readonly model: string | undefined,
  ) {
    this.dialect = dialectOf(body, model);
    this.sections = this.dialect.sections(body);
    this.settings = settingsOf(body, this.dialect);
    const [header] = this.sections.system.items;
    const path = 'system[0]';
    this.billing =
      header && isBillingBlock(header) ? { raw: header, role: undefined, item: 0, itemPath: path, path } : undefined;
  }

  parts(segment: Segment): Part[] {
    const { field, items, firstIndex } = this.sections[segment];
    return (this.made[segment] ??= items.flatMap((value, item) => {
      const itemPath = firstIndex === undefined ? field : `${field}[${firstIndex + item}]`;
      const role = roleOf(value);
      return piecesOf(value, segment, this.dialect).map(({ at, raw }) => ({
        raw,
        role,
        item,
        itemPath,
        path: itemPath + at,
      }));
    }));
  }

  fieldOf(segment: Segment): string {
    return this.sections[segment].field;
  }
}

export function toolNameOf({ raw }: Part): string {
  return asString(dig(raw, 'name') ?? dig(raw, 'function', 'name') ?? dig(raw, 'type')) ?? '';
}

/** Spells a path within a part's canonical form as it is in the log, where a string may stand for a text block. */
export function loggedPath(part: Part, inner: JsonPath): string {
  let path = part.path;
  let value: Json | undefined = part.raw;
  for (const step of inner) {
    if (typeof value === 'string') break;
    path += typeof step === 'number' || !/^[\w$-]+$/.test(step) ? `[${JSON.stringify(step)}]` : `.${step}`;
    value = dig(value, step);
  }
  return path;
}
