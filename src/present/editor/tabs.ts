import { basename } from 'node:path';
import { t } from '@vscode/l10n';
import type { Item } from '../../account/item';
import { type Divergence, isBroken, type Request, withFurther } from '../../analysis/model';
import { stampOf } from '../../analysis/prefix';
import type { Log } from '../../reading/log';
import { signatureOf } from '../../replay/changes';
import { hasPreview } from '../fix-preview';
import type { Catalogue } from '../view/catalogue';
import { parseRowId, rowId } from '../view/row-id';
import { itemOf } from '../words/divergences';
import type { ListLine } from '../words/list';
import type { DocumentSpec, NamedSpec, RequestRef, TabContent } from './document-spec';

const refOf = (request: Request): RequestRef => ({ line: request.line, stamp: stampOf(request) });

/**
 * The divergences of the break between two requests. If there is no such break, the differences between their prompts.
 */
export function divergencesBetween(log: Log, before: Request, after: Request): Divergence[] {
  const ofBreak = after.previous === before ? after.break?.divergences : undefined;
  return withFurther(ofBreak?.length ? ofBreak : log.differ.divergences(before, after, Infinity));
}

export function isSamePlace(a: Divergence, b: Divergence | undefined): boolean {
  return a.path === b?.path && a.offset === b.offset;
}

function nameOf({ number }: Request, { form, finding }: Pick<DocumentSpec, 'form' | 'finding'>): string {
  if (form !== 'explanation') return t('Request #{0}', number);
  return finding === undefined ? t('Why #{0} missed', number) : t('What to fix at #{0}', number);
}

/**
 * Decides what a click or a command opens beside the log. Each method gives undefined if the log lacks the text for it.
 */
export class Tabs {
  constructor(
    private readonly log: Log,
    private readonly catalogue: Catalogue,
  ) {}

  ofBreak(id: string): TabContent | undefined {
    const request = this.catalogue.requestOf(id);
    if (!request) return undefined;
    if (!isBroken(request)) {
      const { earlier } = this.catalogue.repeatOf(request) ?? {};
      return earlier && this.diff(earlier, request, 0);
    }
    const { part = 0 } = parseRowId(id) ?? {};
    const hasDiff = part !== 'why' && request.break.divergences[part]?.positions !== undefined;
    return hasDiff ? this.diff(request.previous, request, part) : this.single(request, { form: 'explanation' });
  }

  /** The diff of its example if that has one, and else an explanation. */
  ofItem({ key, story, example }: Item): TabContent | undefined {
    const [earlier, request] = [example.earlierLine, example.line].map((line) => this.catalogue.requestAt(line));
    if (!earlier || !request) return undefined;
    if (story.break) return this.ofBreak(rowId(request.line));
    const index = story.divergence?.positions
      ? divergencesBetween(this.log, earlier, request).findIndex((other) => isSamePlace(other, story.divergence))
      : -1;
    return index < 0 ? this.single(request, { form: 'explanation', finding: key }) : this.diff(earlier, request, index);
  }

  /** A request before and after a step of the plan. */
  ofFix({ item, number }: ListLine): TabContent | undefined {
    const { step } = item;
    const request = step && hasPreview(item) ? this.catalogue.requestAt(step.exampleLine) : undefined;
    if (!step || !request?.outline) return undefined;
    const side = (isApplied: boolean, name: string): NamedSpec => ({
      ...this.named(request, { form: 'prompt', fix: { changes: signatureOf(step.changes), isApplied } }),
      name,
    });
    const before =
      step.place > 0 ? t('Request #{0} with the earlier fixes', request.number) : t('Request #{0}', request.number);
    return {
      kind: 'diff',
      title: this.titled(number ? t('Fix {0} on #{1}', number, request.number) : t('Fix on #{0}', request.number)),
      left: side(false, before),
      right: side(true, t('Request #{0} with the fix', request.number)),
    };
  }

  ofRequest(id: string, form: 'prompt' | 'json'): TabContent | undefined {
    const request = this.catalogue.requestOf(id);
    return request?.outline && this.single(request, { form });
  }

  /** The earlier request goes on the left. */
  ofPair(...ids: [string, string]): TabContent | undefined {
    const [a, b] = ids.map((id) => this.catalogue.requestOf(id));
    if (!a?.outline || !b?.outline) return undefined;
    return a.number < b.number ? this.diff(a, b, 0) : this.diff(b, a, 0);
  }

  private single(request: Request, fields: Pick<DocumentSpec, 'form' | 'finding'>): TabContent {
    const document = this.named(request, fields);
    return { kind: 'document', title: this.titled(document.name), document };
  }

  private diff(before: Request, after: Request, divergence: number): TabContent {
    const place = divergencesBetween(this.log, before, after)[divergence];
    const pair = `#${before.number} ↔ #${after.number}`;
    return {
      kind: 'diff',
      title: this.titled(place ? `${pair} ${itemOf(place)}` : pair),
      left: this.named(before, { form: 'prompt', diff: { side: 'before', other: refOf(after), divergence } }),
      right: this.named(after, { form: 'prompt', diff: { side: 'after', other: refOf(before), divergence } }),
    };
  }

  private titled(subject: string): string {
    return `${subject} · ${basename(this.log.source.path)}`;
  }

  private named(
    request: Request,
    fields: Pick<DocumentSpec, 'form' | 'block' | 'finding' | 'diff' | 'fix'>,
  ): NamedSpec {
    return {
      name: nameOf(request, fields),
      spec: { version: 1, log: this.log.source.path, request: refOf(request), ...fields },
    };
  }
}
