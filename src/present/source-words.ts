import { t } from '@vscode/l10n';
import { withoutValues } from '../analysis/compare/volatile-value';
import type { Divergence, Finding } from '../analysis/model';
import { quoted } from './visible-text';

/** Words of a prompt that are likely to stand in the code that wrote it. A key is followed by its value. */
export interface SourceWords {
  kind: 'phrase' | 'key' | 'tool';
  text: string;
}

/** Words with only spaces between them. Whatever ends such a run may be where a template puts a value in. */
const RUN = /[\p{L}_][\p{L}\p{M}\p{N}_]*(?:[ '’-][\p{L}_][\p{L}\p{M}\p{N}_]*)*/gu;
/** A capital within a sentence often starts a name, which a template puts in too. */
const NAME_IN_SENTENCE = /(?<=\p{Ll}) \p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)*(?= \p{Ll}|$)/u;
const UNSPACED_LETTER = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/gu;
/** An agent's own notes among the messages start with a tag or a bracket. */
const NOTE = /^\s*[<[]/;
const PHRASE_WORDS = 4;
/** Anything shorter occurs all over a workspace. */
const MIN_PHRASE_LENGTH = 8;

/** What to search the source for, best first: the fixed words beside the change, and never the value that changed. */
export function sourceWordsOf(divergence: Divergence): SourceWords[] {
  const { segment, cause, change, path, before, after } = divergence;
  if (divergence.positions === undefined || segment === 'model' || cause === 'history-dropped') return [];
  if (segment === 'settings') return [{ kind: 'key', text: path.match(/[a-z_]\w*/gi)?.at(-1) ?? path }];
  if (cause === 'key-order') return segment === 'tools' ? toolsOf(divergence) : [];
  if (segment === 'tools') {
    const beside = change === 'edited' ? besideChange(divergence) : [];
    return beside.length > 0 ? beside : toolsOf(divergence);
  }
  if (cause === 'volatile-value' || segment === 'system') return besideChange(divergence);
  // The rest of a conversation was written by the user or the model.
  const notes = [after, before].filter((text) => NOTE.test(text) || divergence.movedToEnd);
  return phrases(notes.slice(0, 1).map(opening));
}

export function sourceWordsOfFinding({ example: { divergence }, kind, cause }: Finding): SourceWords[] {
  // A request that missed for another reason may differ too, and no fix to those words would cure it.
  return divergence && (kind === 'habit' || divergence.cause === cause) ? sourceWordsOf(divergence) : [];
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

function besideChange({ context = '', beside, before, after }: Divergence): SourceWords[] {
  const wordStart = /^\w/.test(after) || /^\w/.test(before) ? (/\w*$/.exec(context)?.[0] ?? '') : '';
  const lines = withoutValues(context.slice(0, context.length - wordStart.length)).split('\n');
  const line = lines.pop() ?? '';
  const label = labelAtEnd(line);
  if (label) return [label];

  const nearest = runsIn(line).findLast(isDistinctive) ?? '';
  const following = beside ? [opening(beside[1])] : [];
  // A run may hold a value that looks like any word, so both its ends are tried.
  const onItsLine = phrases([lastWords(nearest), firstWords(nearest), ...following]);
  // Short words will do where they open the line, as in `It is 09:14`.
  const short = beside && !nearest ? /^\P{L}*(\p{Lu}[\p{L} ]*\p{L})\P{L}*$/u.exec(line)?.[1] : undefined;
  if (short) return [{ kind: 'phrase', text: short }, ...onItsLine];
  if (onItsLine.length > 0) return onItsLine;

  // A line that came or went may stand in the source itself. If it is data, the line above it does.
  const changedLines = beside ? [] : [after, before].map((side) => opening(wordStart + side));
  const above = lines.findLast((text) => /\p{L}/u.test(text)) ?? '';
  const found = phrases([...changedLines, lastWords(line.match(RUN)?.join(' ') ?? '')]);
  const heading = labelAtEnd(above);
  return [...found, ...(heading ? [heading] : phrases([lastWords(above.match(RUN)?.at(-1) ?? '')]))];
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

/** The first telling words of an excerpt, without the word that its end may have cut. */
function opening(excerpt: string): string {
  const runs = runsIn(withoutValues(excerpt.replace(/\w*…$/, ''))).filter(isDistinctive);
  return firstWords(runs.find((run) => run.includes(' ')) ?? runs[0] ?? '');
}

function firstWords(run: string): string {
  return run.split(' ').slice(0, PHRASE_WORDS).join(' ');
}

function lastWords(run: string, count = PHRASE_WORDS): string {
  return run.split(' ').slice(-count).join(' ');
}

function isDistinctive(text: string): boolean {
  return text.replace(UNSPACED_LETTER, 'xxx').length >= MIN_PHRASE_LENGTH;
}

function phrases(texts: string[]): SourceWords[] {
  return [...new Set(texts.filter(isDistinctive))].map((text) => ({ kind: 'phrase', text }));
}
