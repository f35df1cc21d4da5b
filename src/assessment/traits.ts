import { blocksOf } from '../prompt/block-list';
import { keyOf } from '../prompt/fingerprint';
import { plainTextOf, type PromptBlock } from '../prompt/prompt';
import type { Reading } from '../reading/reading';
import { isWhole, type Line } from '../replay/draft';
import { linesIn } from '../replay/text';
import { DAY, MINUTE } from '../util/durations';

/** So many conversations are looked at, and lines of at least this length. */
const OPENINGS = 3;
const MIN_LINE_LENGTH = 24;
/** With fewer traits than this, having none in common says nothing. */
const MIN_TRAITS = 5;

const DATE =
  /\b(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?\/\d\d?\/\d{4}|[A-Z][a-z]{2,8} \d\d?,? \d{4}|\d\d? [A-Z][a-z]{2,8},? \d{4})|\d{4}年\d\d?月\d\d?/g;
const TIME_TO_THE_MINUTE = /(?<![\d:+-])\d\d?:(\d\d)(?!:?\d)/g;
const TIME_TO_THE_SECOND = /\d:\d\d:\d\d/;

/** What the openings of a run's prompts show of the program that sent them. */
export interface Traits {
  agent: string | undefined;
  /** Hashes of its tools and of its lines. */
  keys: number[];
  /** If the system prompt holds the current minute or day: that unit, in milliseconds. Otherwise 0. */
  clock: number;
}

export function traitsOf({ requests, promptOf, description }: Reading): Traits {
  const openers = requests.filter(isWhole).filter(({ previous }) => !previous);
  const keys = new Set<number>();
  let clock = 0;
  for (const request of openers.sort((a, b) => b.outline.size - a.outline.size).slice(0, OPENINGS)) {
    const [prompt, { outline }] = [promptOf(request), request];
    const linesOf = (blocks: readonly PromptBlock[]): Line[] =>
      blocks.flatMap((block) => linesIn(plainTextOf(block) ?? ''));
    const system = linesOf(prompt.blocks('system'));
    for (const { key } of blocksOf(outline.tools)) keys.add(key);
    for (const { text } of [...system, ...linesOf(prompt.blocks('messages').slice(0, outline.blocksBeforeReply))])
      if (text.length >= MIN_LINE_LENGTH) keys.add(keyOf(text));
    for (const { text } of system) clock ||= clockIn(text, request.exchange.time);
  }
  return { agent: description?.agent, keys: [...keys], clock };
}

function clockIn(line: string, time: number | undefined): number {
  // Seconds would have changed between any two requests.
  if (time === undefined || TIME_TO_THE_SECOND.test(line)) return 0;
  // Time zones differ by whole quarters of an hour, and the text may have been made a minute before it was sent.
  const isNow = (minutes: string | undefined): boolean =>
    (new Date(time).getUTCMinutes() - Number(minutes) + 60) % 15 <= 1;
  const isToday = (date: string): boolean => Math.abs(Date.parse(date.replace(/[年月.]/g, '/')) - time) < 2 * DAY;
  const hasDate = (line.match(DATE) ?? []).some(isToday);
  if (
    [...line.matchAll(TIME_TO_THE_MINUTE)].some(([, minutes]) => isNow(minutes)) &&
    (hasDate || /time|now|时间/i.test(line))
  )
    return MINUTE;
  return hasDate ? DAY : 0;
}

export function areOfDifferentAgents(a: Traits, b: Traits): boolean {
  if (a.agent && b.agent && a.agent !== b.agent) return true;
  const keys = new Set(a.keys);
  return Math.min(a.keys.length, b.keys.length) >= MIN_TRAITS && !b.keys.some((key) => keys.has(key));
}
