import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BlockLists, blocksOf, commonLength, keyUpTo, sizeUpTo } from '../../src/prompt/block-list';
import { keyOf } from '../../src/prompt/fingerprint';
import { SEEDED } from '../support/seeded';

const blockOf = (name) => ({ key: keyOf(String(name)), size: name + 1, kind: 'other', assistant: false, cut: false });
const names = fc.array(fc.nat(2), { maxLength: 100, size: 'max' });

test('two lists have the same key for as long as they have the same blocks, however they were built', () => {
  fc.assert(
    fc.property(names, names, names, fc.boolean(), (start, oldEnd, newEnd, buildsOn) => {
      const lists = new BlockLists();
      const [a, b] = [oldEnd, newEnd].map((end) => [...start, ...end].map(blockOf));
      const old = lists.of(a, false, undefined, 0);
      const fresh = buildsOn ? lists.of(b, false, old, start.length) : lists.of(b, false, undefined, 0);
      let [common, size] = [0, 0];
      while (a[common] && a[common].key === b[common]?.key) common++;

      expect([blocksOf(old), blocksOf(fresh), commonLength(old, fresh)]).toEqual([a, b, common]);
      expect(old.hash === fresh.hash).toBe(common === Math.max(a.length, b.length));
      for (let count = 0; count <= b.length; size += b[count++]?.size) {
        expect(sizeUpTo(fresh, count)).toBe(size);
        if (count <= a.length) expect(keyUpTo(old, count) === keyUpTo(fresh, count)).toBe(count <= common);
      }
    }),
    SEEDED,
  );
});

test('every order of two blocks, 17 long, has its own key', () => {
  const [lists, two] = [new BlockLists(), [blockOf(0), blockOf(1)]];
  const keys = Array.from({ length: 2 ** 17 }, (_, bits) => {
    const blocks = Array.from({ length: 17 }, (__, index) => two[(bits >> index) & 1]);
    return keyUpTo(lists.of(blocks, false, undefined, 0), 17);
  });
  expect(new Set(keys).size).toBe(2 ** 17);
});
