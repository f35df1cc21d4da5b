import { kindOfName, NAME_ENDINGS, type NameKind } from './names';
import { matchesOf, type Range } from './ranges';

const QUOTE = String.raw`\\{0,3}["'\x60]`;
/** What may close a name: `"name"`, `env["name"]`, `**name**`. */
const CLOSING = String.raw`(?:${QUOTE}\]?|\*\*)?`;

/** What can come between a name, such as `token`, and its value. */
const SEPARATORS = [
  // A pair of fields, as in `name: API_KEY` above `value: …`.
  String.raw`${CLOSING},?(?:\s|\\n){1,24}(?:${QUOTE})?value(?:${QUOTE})?[:=] ?`,
  // An assignment or a key, perhaps with a type: `token = …`, `"token": …`, `token: str = …`.
  String.raw`${CLOSING}(?::? str(?:ing)?)?[ \t]{0,24}(?:=>|[:?+.!]{0,3}={1,3}|:(?: [|>]-?\s{1,24})?(?!:)|：|%3D)(?:\*\*)?[ \t]{0,24}`,
  // An XML element.
  String.raw`(?<tag>>)\s{0,24}(?=[^<>\s]{1,256}\s{0,24}<\/)`,
  // No sign at all: `"token", "…"`, `token("…")`, `token is …`, or only spaces.
  String.raw`(?<adjacent>${QUOTE}, ?(?=${QUOTE})|\((?=${QUOTE})|${CLOSING}(?: is:?| ?[是为])[ \t]?|[ \t]{1,24}(?:\| )?)`,
];
const NAME_AND_SEPARATOR = new RegExp(
  String.raw`(?<ending>${NAME_ENDINGS})(?<suffix>_\w{1,24}|\d{1,2})?(?:${SEPARATORS.join('|')})`,
  'gi',
);
/** The rest of a name, before its last word. "API key" is one name. */
const NAME_START = /(?:(?:api|access|secret|private|license) )?[\w.-]*$/i;
const MAX_NAME_LENGTH = 48;

const VALUE_OPENING = new RegExp(
  String.raw`(?<quote>@?${QUOTE}|[“‘])?(?<scheme>(?:Bearer|Basic|Token|Bot|Api-?Key) )?`,
  'iy',
);
const BARE_VALUE = /[^\s"'`\\,;<\u2018-\u201d\u3000-\u9fff\uff00-\uffef]*/y;
const QUERY_VALUE = /[^\s"'`\\,;<>()[\]{}&#]*/y;
const COOKIES = /[^\r\n"'`\\]*/y;
const QUOTED_VALUE: Record<string, RegExp> = { '"': /[^\r\n"]*/y, "'": /[^\r\n']*/y, '`': /[^\r\n`]*/y };

/** Text that only takes the place of a credential: `$TOKEN`, `<key>`, `YOUR_API_KEY`, `***`, a path or an address. */
const PLACEHOLDER =
  /^(?:\$[{(]|\$[A-Z_][A-Z_\d]*$|\$[a-z_]+$|[{<[]|%[\w(]+[%)]?s?$|[Yy]our|YOUR|[*.•…xX_-]*$|(?:~|\.{1,2})?\/[A-Za-z][a-z._-]*\/|\/[a-z]+$|https?:|[A-Z_]+_(?:KEY|TOKEN|SECRET|PASSWORD)$)|(?:\.\.\.|…)$/;
const KEYWORD =
  /^(?:true|false|null|none|nil|undefined|yes|no|str|string|text|bool|boolean|int|number|any|required|optional|include|omit|same-origin|bearer|basic|password|token|secret|object|await|new)(?:$|\|)/i;
/** Code that says where a value comes from: `process.env.KEY`, `settings.password`. */
const MEMBER = /^[A-Za-z_$]{1,24}\d?[?!]?(?:\.[A-Za-z_$][\w$]{0,63}[?!]?){1,6}$/;
const CALL = /^(?:[A-Za-z_$][\w$.?!:>-]*)?[([][\w$.#!=()[\]:-]*\{?$/;
const WORDS = /^[A-Za-z_][A-Za-z_-]{0,23}[.:?!]?$/;
const MIN_LENGTH: Record<NameKind, number> = { password: 3, key: 6, maybe: 16 };
/** Only this many characters of a value are looked at, to decide whether it is a credential. */
const JUDGED_LENGTH = 256;

interface Candidate {
  kind: NameKind;
  value: string;
  /**
   * How the value is tied to its name. `literal`: directly after `=`, a flag or a word such as `Bearer`, where it is
   * surely a value. `loose`: after `: ` or ` = `, where it may also be code or prose. `adjacent`: it only follows the
   * name.
   */
  syntax: 'literal' | 'loose' | 'adjacent';
  isQuoted: boolean;
  /** The next few characters. */
  rest: string;
}

function looksGenerated(value: string): boolean {
  return !/\s/.test(value) && (value.match(/[A-Za-z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0) >= 3;
}

function isCode({ value, isQuoted }: Candidate): boolean {
  if (isQuoted || looksGenerated(value)) return false;
  return CALL.test(value) || MEMBER.test(value) || (/^[A-Za-z_]+$/.test(value) && isNameOfSeveralWords(value));
}

function isNameOfSeveralWords(value: string): boolean {
  return /_|[a-z][A-Z]/.test(value) && kindOfName(value) !== undefined;
}

function isCredential(candidate: Candidate): boolean {
  const { kind, value, syntax, isQuoted, rest } = candidate;
  if (value.length < MIN_LENGTH[kind] || PLACEHOLDER.test(value) || KEYWORD.test(value) || isCode(candidate))
    return false;
  if (kind === 'maybe') return looksGenerated(value) && !/[/:].*\.\w{2,4}$/.test(value);
  if (syntax === 'adjacent') {
    if (/\s/.test(value) || !/[A-Za-z]/.test(value)) return false;
    if (kind === 'password') return value.length >= 6 && (/[\d@#$%^&]/.test(value) || value.length > 24);
    return value.length >= 12 && (looksGenerated(value) || /^[\w-]{25}/.test(value));
  }
  // A sentence about a credential, as in a form's labels or a tool's description.
  if (/ \S+ /.test(value)) return kind === 'password' && !/^[A-Z][a-z]* |password/.test(value);
  if (syntax === 'literal' || isQuoted) return kind === 'password' || value.length >= 12 || !WORDS.test(value);
  if (!WORDS.test(value)) return true;
  return (kind === 'password' || value.length >= 12) && /^(?:[\r\n]|\\n|$)/.test(rest);
}

/** Where a value that starts at `start` ends. Characters of `trailing` at its end are not part of it. */
function endOfValue(text: string, start: number, sticky: RegExp, trailing: string): number {
  sticky.lastIndex = start;
  let end = sticky.test(text) ? sticky.lastIndex : start;
  while (end > start && trailing.includes(text.charAt(end - 1))) end--;
  return end;
}

/**
 * The value after one match of NAME_AND_SEPARATOR, and whether it is a credential. Undefined if the name is harmless.
 */
function valueAfter(text: string, match: RegExpExecArray): { range: Range; isSecret: boolean } | undefined {
  const { ending = '', suffix = '', adjacent, tag } = match.groups ?? {};
  const lead = text.slice(Math.max(0, match.index - MAX_NAME_LENGTH), match.index).replace(/\\[nrt]/g, '\n');
  const nameStart = NAME_START.exec(lead)?.[0] ?? '';
  const name = nameStart + ending + suffix;
  const named = kindOfName(name);
  const beforeName = lead.charAt(lead.length - nameStart.length - 1);
  if (!named || (tag && beforeName !== '<')) return undefined;

  const matchEnd = match.index + match[0].length;
  VALUE_OPENING.lastIndex = matchEnd;
  const opening = VALUE_OPENING.exec(text);
  const { quote, scheme } = opening?.groups ?? {};
  const start = matchEnd + (opening?.[0].length ?? 0);
  const isAssigned = /\S=$/.test(match[0]);
  const isParameter = isAssigned && /[?&]/.test(beforeName);
  const isCookies = /cookie$/i.test(ending) && /^[\w.-]+=/.test(text.slice(start, start + MAX_NAME_LENGTH));
  const quoted = QUOTED_VALUE[quote?.at(-1) ?? ''];
  const unquoted = isCookies ? COOKIES : isParameter ? QUERY_VALUE : BARE_VALUE;
  const end = quoted ? endOfValue(text, start, quoted, '\\') : endOfValue(text, start, unquoted, ')]}>:');

  const value = text.slice(start, Math.min(end, start + JUDGED_LENGTH));
  const isFlag = name.startsWith('--') && named !== 'maybe' && !WORDS.test(value) && !value.startsWith('-');
  const isLongAssigned = isAssigned && !quoted && !suffix && value.length >= MIN_LENGTH.maybe;
  const candidate: Candidate = {
    kind: named === 'maybe' && (isParameter || scheme || isLongAssigned) ? 'key' : named,
    value,
    syntax: isFlag || isAssigned || scheme ? 'literal' : adjacent ? 'adjacent' : 'loose',
    isQuoted: quoted !== undefined,
    rest: text.slice(end, end + 2),
  };
  return { range: [start, end], isSecret: isCookies || isCredential(candidate) };
}

function namedValues(text: string): Range[] {
  const secrets: Range[] = [];
  NAME_AND_SEPARATOR.lastIndex = 0;
  for (let match = NAME_AND_SEPARATOR.exec(text); match; match = NAME_AND_SEPARATOR.exec(text)) {
    const found = valueAfter(text, match);
    if (!found) continue;
    const [start, end] = found.range;
    if (found.isSecret) secrets.push(found.range);
    // A harmless value may hold the next name. Only its end is read again, which keeps the time linear.
    NAME_AND_SEPARATOR.lastIndex = found.isSecret ? end : Math.max(start, end - JUDGED_LENGTH);
  }
  return secrets;
}

/** Places that hold a credential by their syntax. The first group is the credential. */
const PLACES = [
  /:\/\/[^\s/:@"'<>]{0,128}:([^\s/"'<>]{1,256})@/dg,
  /:\/\/([\w-]{20,256})(?::[\w-]{0,16})?@/dg,
  /\bBearer(?: |%20)([\w.~+/=-]{12}[\w.~+/=-]*)/dgi,
  /\s(?:-u|--user)[ =]["']?[\w.@-]{1,64}:(?!\d{1,5}\s)([^\s"']+)/dg,
  /\s(?:-u|--user)[ =]["']?([\w-]{20,256}):/dg,
  /\b(?:mysql|mysqldump|mariadb)\b[^\n]{0,120}? -p["']?([^\s"']+)/dg,
  /\b(?:sshpass|login|redis-cli)\b[^\n]{0,120}? -[pa] ["']?([^\s"']+)/dg,
  /(?:IDENTIFIED BY|PASSWORD) '([^\n']{1,256})'/dg,
];

/** Finds credentials by the name or the syntax before them. */
export function* secretsByContext(text: string): Generator<Range> {
  yield* namedValues(text);
  for (const place of PLACES) {
    for (const [start, end] of matchesOf(text, place)) {
      const value = text.slice(start, Math.min(end, start + JUDGED_LENGTH));
      if (!PLACEHOLDER.test(value) && !KEYWORD.test(value) && !/^authenticat|^authoriz/i.test(value))
        yield [start, end];
    }
  }
}
