import { t } from '@vscode/l10n';
import type { Item } from '../account/item';
import { withoutValues } from '../analysis/differences/volatile-value';
import { keyOfDivergence } from '../analysis/findings/key';
import { type Divergence, type Finding, type Request, withFurther } from '../analysis/model';
import type { Reading } from '../reading/reading';
import { CHANGES, namesIn } from '../replay/changes';
import { quoted } from './visible-text';

/**
 * Words of a prompt that probably also appear in the code that wrote it. A `key` is a name that a value follows.
 * A `literal` is a heading or a tag. In a `phrase`, `…` stands for a value.
 */
export interface SourceWords {
  kind: 'phrase' | 'key' | 'literal' | 'tool';
  text: string;
}

/** A run of words with only spaces between them. A template may have filled in a value wherever such a run ends. */
const RUN = /[\p{L}_][\p{L}\p{M}\p{N}_]*(?:[ '’-][\p{L}_][\p{L}\p{M}\p{N}_]*)*/gu;
/** A capital letter within a sentence often starts a name, which was probably filled in too. */
const NAME_IN_SENTENCE = /(?<=\p{Ll}) \p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)*(?= \p{Ll}|$)/u;
/** The same in a heading, where other words may have capitals too. */
const FROM_NAME_IN_HEADING = /(?<=\p{L} \p{Ll}+) \p{Lu}\p{Ll}.*/u;
const UNSPACED_LETTER = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/gu;
/** An agent's own notes among the messages start with a tag or a bracket. */
const NOTE = /^\s*[<[]/;
const OPENING_TAG = /^\s*(<[\w-]+)[ >]/;
/** A heading or a tag is distinctive however short its words are. */
const HEADING = /^(?:#{1,6} \p{L}[\p{L} ]*|<[\w-]+>|\[[\p{L} ]+\]|\*\*[\p{L} ]+\*\*|\p{Lu}[\p{Lu} ]+)$/u;
/** It starts with the marks of a heading, a table's cell, a tag or bold text. */
const MARKED = /^(?:#{1,6} |\| |<[\w-]|\[\p{L}|\*\*)/u;
const FIRST_CELL = /^\s*(\|[\p{L} _-]*\p{L} *\|)/u;
/** A name or another value that is filled into a sentence has at most this many words. */
const VALUE_WORDS = 3;
/** Words that are too short to be distinctive will do if they start the line, as `It is` in `It is 09:14`. */
const SHORT_LINE_START = /^\P{L}*(\p{Lu}[\p{L} ]*\p{L})\P{L}*$/u;
const PHRASE_WORDS = 4;
/** Anything shorter occurs all over a workspace. */
const MIN_PHRASE_LENGTH = 8;

/** What to search the source for, best first: words that stay the same, and never the text that changed. */
export function sourceWordsOf(divergence: Divergence, reading: Reading): SourceWords[] {
  const beside = wordsBeside(divergence, reading.broken);
  const key = keyOfDivergence(divergence);
  const item = reading.items.find(({ step, evidence }) => step && evidence.some((one) => one.key === key));
  if (!item || !isNamedByPlan(divergence, item)) return beside;
  const planned = wordsOfPlan(item);
  const own = planned.filter(({ text }) => beside.some((words) => text.includes(words.text)));
  return own.length > 0 ? own : planned;
}

/** The words beside a change are data if it lies in a list, or starts a line. The plan knows the fixed text above. */
function isNamedByPlan({ segment, context, values }: Divergence, item: Item): boolean {
  const { moved, orderedBelow } = item.step?.details ?? {};
  if (segment !== 'system' || wordsOfPlan(item).length === 0) return false;
  const startsLine = !values && /(?:^|\n)\S*$/.test(context ?? '');
  return startsLine || orderedBelow !== undefined || (moved?.texts ?? []).some(({ name }) => name.isList);
}

/** `others` are requests that may have the same change, and so show more of what varies. */
function wordsBeside(divergence: Divergence, others: readonly Request[]): SourceWords[] {
  const { segment, cause, change, path, before, after } = divergence;
  if (divergence.positions === undefined || segment === 'model' || cause === 'history-dropped') return [];
  if (segment === 'settings') return [{ kind: 'key', text: path.match(/[a-z_]\w*/gi)?.at(-1) ?? path }];
  if (cause === 'key-order') return segment === 'tools' ? toolsOf(divergence) : [];
  if (segment === 'tools') {
    const beside = change === 'edited' ? besideChange(earliestCase(divergence, others)) : [];
    return beside.length > 0 ? beside : toolsOf(divergence);
  }
  if (cause === 'volatile-value' || segment === 'system') return besideChange(earliestCase(divergence, others));
  // The rest of a conversation was written by the user or the model, apart from the agent's placeholders and notes.
  if (divergence.movedToEnd) return phrases([firstPhraseOf(before)]);
  if (cause === 'compaction' && NOTE.test(after)) return phrases([firstPhraseOf(after)]);
  const tag = OPENING_TAG.exec(after)?.[1] ?? OPENING_TAG.exec(before)?.[1];
  return tag ? [{ kind: 'literal', text: tag }] : [];
}

export function sourceWordsOfFinding({ example: { divergence }, cause }: Finding, reading: Reading): SourceWords[] {
  // If the break has another cause than this difference, changing these words would not fix it.
  return divergence?.cause === cause ? sourceWordsOf(divergence, reading) : [];
}

/** One step of the plan may cure several findings, each in its own line of the source. */
export function sourceWordsOfItem(item: Item, { findings }: Reading): SourceWords[] {
  const { evidence, step, story } = item;
  // A step's evidence may include the last cases of a fault that an earlier step is about.
  const isCured = (divergence: Divergence): boolean =>
    !step || namesIn(step.changes).some((name) => CHANGES[name].cures(divergence.cause, divergence));
  const cases = findings.flatMap(({ key, cause, requests, example: { divergence } }) => {
    const isCited = divergence?.cause === cause && isCured(divergence) && evidence.some((one) => one.key === key);
    const words = isCited && !isNamedByPlan(divergence, item) ? wordsBeside(divergence, requests) : [];
    return words.length > 0 ? { words, segment: divergence?.segment } : [];
  });
  const ofFindings = cases.flatMap(({ words }) => words);
  // The words beside a change lead to its very line. The plan's are for the places that no finding names.
  const isAllNamed = cases.filter(({ segment }) => segment === 'system').length >= (step?.details.moved?.count ?? 1);
  const isNew = ({ text }: SourceWords): boolean => ofFindings.every((other) => !text.includes(other.text));
  const planned = isAllNamed ? [] : wordsOfPlan(item).filter(isNew);
  const ofHabit =
    story.kind === 'habit' && step && story.divergence?.segment === 'tools' ? wordsBeside(story.divergence, []) : [];
  return distinct([...ofFindings, ...planned, ...ofHabit]);
}

const distinct = (all: readonly SourceWords[]): SourceWords[] => [
  ...new Map(all.map((words) => [words.text, words])).values(),
];

/** The fixed words at or above each text that a step moves or sorts. */
function wordsOfPlan({ step }: Item): SourceWords[] {
  const { moved, orderedBelow } = step?.details ?? {};
  const fixed = (moved?.texts ?? []).map(({ name }) => name.label ?? name.listHead ?? name.follows);
  return distinct([...fixed, orderedBelow].flatMap((text) => (text ? wordsOfFixed(text) : [])));
}

const markedWords = (text: string): SourceWords => ({ kind: 'literal', text: text.replace(FROM_NAME_IN_HEADING, '') });

function wordsOfFixed(text: string): SourceWords[] {
  // Its marks are what makes a short label rare.
  if (MARKED.test(text)) return [markedWords(text)];
  const label = labelAtEnd(withoutValues(text));
  if (label) return [label];
  const found = phrases([lastWords(runsIn(withoutValues(text)).findLast(isDistinctive) ?? '')]);
  return found.length === 0 && /\p{L}/u.test(text) ? [{ kind: 'literal', text }] : found;
}

/**
 * Two prompts may share some retrieved text by chance. Of all cases of one change, the one that starts earliest has only
 * text before it that every case has.
 */
function earliestCase(divergence: Divergence, requests: readonly Request[]): Divergence {
  const { subject, path, cause } = divergence;
  return requests
    .flatMap((request) => withFurther(request.break?.divergences ?? []))
    .filter((other) => other.subject === subject && other.path === path && other.cause === cause)
    .reduce((earliest, other) => ((other.offset ?? Infinity) < (earliest.offset ?? 0) ? other : earliest), divergence);
}

export function searchAdvice(words: SourceWords[]): string | undefined {
  if (words.length === 0) return undefined;
  return t('Search your source for: {0}', words.map(({ text }) => quoted(text)).join(', '));
}

function toolsOf({ name, addedTools = [], removedTools = [], change, after }: Divergence): SourceWords[] {
  const changed = [...addedTools, ...removedTools];
  const tool = changed[0] ?? (change === 'reordered' ? after : name);
  // The client puts the server's name in front of an MCP tool's own.
  return tool ? [{ kind: 'tool', text: tool.replace(/^mcp__.+?__/, '') }] : [];
}

/** The fixed words nearest to a change: a label before it, else words on its line, else the line above. */
function besideChange({ context = '', beside, before, after }: Divergence): SourceWords[] {
  // The two sides may part in the middle of a word, whose start then belongs to the change.
  const wordStart = /^\w/.test(after) || /^\w/.test(before) ? (/\w*$/.exec(context)?.[0] ?? '') : '';
  const linesAbove = context.slice(0, context.length - wordStart.length).split('\n');
  const line = withoutValues(linesAbove.pop() ?? '');

  const label = labelAtEnd(line);
  if (label) return [label];
  const cell = FIRST_CELL.exec(line)?.[1];
  if (cell) return [{ kind: 'literal', text: cell }];
  const onItsLine = wordsOnLine(line, beside?.[1] ?? sharedRestOfLine(before, after), beside !== undefined);
  return onItsLine.length > 0 ? onItsLine : wordsAbove(linesAbove);
}

/** What follows the first few words of two excerpts, if that is the same in both up to the end of the line. */
function sharedRestOfLine(before: string, after: string): string {
  const restsOf = (excerpt: string): string[] => {
    const [line = ''] = excerpt.split('\n');
    const wordEnds = [...line.matchAll(/[\p{L}\p{N}_]+/gu)].map(({ 0: word, index }) => index + word.length);
    return [0, ...wordEnds.slice(0, VALUE_WORDS)].map((end) => line.slice(end));
  };
  const startsLike = (whole: string, cut: string): boolean => cut.endsWith('…') && whole.startsWith(cut.slice(0, -1));
  const olds = restsOf(before);
  return (
    restsOf(after).find((rest) => olds.some((old) => old === rest || startsLike(old, rest) || startsLike(rest, old))) ??
    ''
  );
}

/** `line` ends where the change starts, and `rest` starts where it ends. */
function wordsOnLine(line: string, rest: string, isValue: boolean): SourceWords[] {
  const nearest = runsIn(line).findLast(isDistinctive) ?? '';
  const following = rest.replace(/^['’]s\b/, '');
  // A run of words may include a filled-in value that looks like any other word, so both its ends are tried.
  const found = phrases([lastWords(nearest), firstWords(nearest), firstPhraseOf(following)]);
  const short = isValue && !nearest ? SHORT_LINE_START.exec(line)?.[1] : undefined;
  if (short) return [{ kind: 'phrase', text: short }, ...found];
  if (found.length > 0) return found;
  // Words that are too short on each side may do together, as in `Look up Ingrid's orders`.
  const [lead, tail] = [runsIn(line).at(-1), runsIn(withoutValues(following))[0]];
  return lead && tail && isDistinctive(lead + tail) ? phrases([`${lead} … ${tail}`]) : [];
}

/** From the last of these lines that has a letter in it. */
function wordsAbove(lines: string[]): SourceWords[] {
  const line = lines.findLast((text) => /\p{L}/u.test(withoutValues(text)))?.trim() ?? '';
  const above = withoutValues(line);
  if (HEADING.test(line) && MARKED.test(line)) return [markedWords(line)];
  const label = labelAtEnd(above);
  if (label) return [label];
  const found = phrases([lastWords(above.match(RUN)?.at(-1) ?? '')]);
  return found.length === 0 && above === line && HEADING.test(line) ? [{ kind: 'literal', text: line }] : found;
}

/** As in `Current time: ` or `"message_id": `, with nothing but values after it. */
function labelAtEnd(line: string): SourceWords | undefined {
  const run = [...line.matchAll(RUN)].at(-1);
  const sign = run && /^["'*]* ?([:=：])/.exec(line.slice(run.index + run[0].length))?.[1];
  if (!run || !sign) return undefined;
  const text = lastWords(run[0], sign === '=' ? 1 : PHRASE_WORDS);
  return { kind: text.includes(' ') ? 'phrase' : 'key', text };
}

function runsIn(line: string): string[] {
  return (line.match(RUN) ?? []).flatMap((run) => run.split(NAME_IN_SENTENCE)).map((run) => run.trim());
}

/** The first distinctive words of an excerpt. Its last word is left out if the excerpt cuts it short. */
function firstPhraseOf(excerpt: string): string {
  const runs = runsIn(withoutValues(excerpt.replace(/\w*…$/, ''))).filter(isDistinctive);
  return firstWords(runs.find((run) => run.includes(' ')) ?? runs[0] ?? '');
}

function firstWords(run: string): string {
  return run.split(' ').slice(0, PHRASE_WORDS).join(' ');
}

function lastWords(run: string, count = PHRASE_WORDS): string {
  return run.split(' ').slice(-count).join(' ');
}

/** Whether a text is long enough to search for. A Chinese or Japanese character counts as three letters. */
function isDistinctive(text: string): boolean {
  return text.replace(UNSPACED_LETTER, 'xxx').length >= MIN_PHRASE_LENGTH;
}

function phrases(texts: string[]): SourceWords[] {
  return [...new Set(texts.filter(isDistinctive))].map((text) => ({ kind: 'phrase', text }));
}
