import { hash } from 'node:crypto';

/** Choices that depend on the names alone, so that a changed application still gets the same users and documents. */
export function diceFor(...names) {
  let state = parseInt(hash('sha1', names.join('/')).slice(0, 8), 16);
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  const between = (least, most) => least + Math.floor(next() * (most - least + 1));
  return {
    between,
    chance: (share) => next() < share,
    pick: (list) => list[between(0, list.length - 1)],
    shuffled: (list) =>
      list
        .map((item) => [next(), item])
        .sort(([a], [b]) => a - b)
        .map(([, item]) => item),
  };
}

const WORDS = (
  'order refund parcel invoice customer agent policy before after always never check confirm the a of to and with ' +
  'delivery account address payment warranty days number item store credit must may when unless each ticket reply ' +
  'manager label carrier receipt discount season damaged missing late early region price stock supplier contract'
).split(' ');

function sentence(dice, style) {
  const length = dice.between(8, 18);
  if (style === 'chinese')
    return `${Array.from({ length }, () => String.fromCodePoint(0x4e00 + dice.between(0, 900))).join('')}。`;
  return `${Array.from({ length }, () => dice.pick(WORDS)).join(' ')}.`;
}

/** What parts two sentences, in each style of prompt. */
export const SEPARATORS = { lines: '\n', 'one-line': ' ', chinese: '\n' };

const written = new Map();

/** Text of about this many tokens. It is kept, since each request of an application asks for most of it again. */
export function prose(style, tokens, ...names) {
  const key = [style, tokens, ...names].join('/');
  if (!written.has(key)) written.set(key, newProse(style, tokens, names));
  return written.get(key);
}

function newProse(style, tokens, names) {
  const [dice, sentences] = [diceFor(...names), []];
  for (let left = tokens; left > 0; left -= sentences.at(-1).length / (style === 'chinese' ? 1 : 4))
    sentences.push(sentence(dice, style));
  return sentences.join(SEPARATORS[style]);
}
