import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import bundle from '../../l10n/bundle.l10n.zh-cn.json';
import english from '../../package.nls.json';
import chinese from '../../package.nls.zh-cn.json';
import { translatedStrings } from '../support/source-strings';

test('every string in the source has a translation, and no translation is left over', () => {
  expect(Object.keys(bundle).sort()).toEqual(translatedStrings().sort());
});

test('a translation keeps the placeholders and the code of its original', () => {
  const fixedParts = (text) => (text.match(/\{\d\}|`[^`]*`/g) ?? []).sort();
  for (const [original, translation] of Object.entries(bundle)) {
    expect(fixedParts(translation), original).toEqual(fixedParts(original));
    expect(translation).not.toBe(original);
  }
});

test('every string in the manifest is in both languages', () => {
  const keys = [...new Set(readFileSync('package.json', 'utf8').match(/(?<="%)[\w.]+(?=%")/g))].sort();
  expect(Object.keys(english).sort()).toEqual(keys);
  expect(Object.keys(chinese).sort()).toEqual(keys);
});
