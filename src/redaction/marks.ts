import { AGENT_MARKS, MEDIA_START } from '../apis/public-names';
import { MASK } from '../log/placeholders';
import { Mark } from './cipher';

// These follow what the analysis looks for in a text: see compare/volatile-value.ts and causes/cause-rules.ts there.

const ID_NAME = String.raw`(?:(?<=[\W_])[iI][dD]|(?<=[a-z])I[dD]|uuid|hash|nonce|cch)`;
const ASSIGNS = `["']?(?:: ?|=)["']?`;
const VALUES = new RegExp(
  String.raw`(?:(?<![\w-])[A-Za-z_-]*\d[\w-]*|(?<=${ID_NAME}${ASSIGNS})[\w-]+)(?:[:./+][\w-]+){0,64}`,
  'g',
);

const DAYS_AND_MONTHS = `Monday Tuesday Wednesday Thursday Friday Saturday Sunday
  monday tuesday wednesday thursday friday saturday sunday Mon Tue Tues Wed Thu Thurs Fri Sat Sun
  January February March April May June July August September October November December
  Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec AM PM`.replace(/\s+/g, '|');
const CALENDAR = new RegExp(String.raw`\b(?:${DAYS_AND_MONTHS})\b|(?:星期|周)[一二三四五六日天]|[上下]午`, 'g');
const ID_NAMES = new RegExp(`${ID_NAME}(?=${ASSIGNS})`, 'g');
/** As in "2 tasks" after "1 task". */
const PLURALS = /s\b(?<=\d(?: [a-z]{1,24}){1,3})/g;
const REMOVAL = /(?:compact|remov|clear|truncat|omitt?|prun|elid|trimm|redact)(?:ed)?|省略|删除|压缩/gi;
/** A longer text is not taken for a note that stands for removed content. */
const MAX_NOTE_LENGTH = 300;

const MASKS = new RegExp(String.raw`${MASK}|Bearer(?= \*\*\*)`, 'g');

function mark(marks: Uint8Array, text: string, pattern: RegExp, as: number): void {
  pattern.lastIndex = 0;
  for (let match; (match = pattern.exec(text));) marks.fill(as, match.index, pattern.lastIndex);
}

/**
 * Says how to scramble each character of ordinary text. With `keepsCauseWords`, the few words by which the analysis
 * recognises a date, an id or a compaction are kept.
 */
export function marksOfProse(text: string, keepsCauseWords: boolean): Uint8Array {
  const marks = new Uint8Array(text.length);
  mark(marks, text, VALUES, Mark.value);
  const kept = [AGENT_MARKS, MASKS];
  if (keepsCauseWords) kept.push(CALENDAR, ID_NAMES, PLURALS, ...(text.length <= MAX_NOTE_LENGTH ? [REMOVAL] : []));
  for (const pattern of kept) mark(marks, text, pattern, Mark.keep);
  return marks;
}

/** In encoded data, even the places of digits and capitals would tell something of the bytes. */
export function marksOfMedia(data: string): Uint8Array {
  const marks = new Uint8Array(data.length).fill(Mark.base64);
  for (const pattern of [MEDIA_START, MASKS]) mark(marks, data, pattern, Mark.keep);
  return marks;
}

/** For a number as JSON spells it, which has to stay one. */
export function marksOfNumber(number: string): Uint8Array {
  const marks = new Uint8Array(number.length);
  mark(marks, number, /^-?\d/g, Mark.firstDigit);
  mark(marks, number, /e.*/gi, Mark.keep);
  return marks;
}

/** Whether a whole word may be one that these marks keep. */
export function isCauseWord(word: string): boolean {
  return word.search(CALENDAR) >= 0 || word.search(REMOVAL) >= 0;
}

/**
 * Replaces with spaces what is always kept, such as `<system-reminder>` and masks, so that all else keeps its offset.
 */
export function withoutKeptMarks(text: string): string {
  const blank = (found: string): string => ' '.repeat(found.length);
  return text.replace(AGENT_MARKS, blank).replace(MASKS, blank);
}
