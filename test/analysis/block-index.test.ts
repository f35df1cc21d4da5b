import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BlockIndex } from '../../src/analysis/linking/block-index';
import { UndoLog } from '../../src/analysis/undo-log';
import { SEEDED } from '../support/seeded';

const KEYS = [0, 1, 2];
const request = fc.subarray(KEYS).map((keys) => ({ keys }));
const run = fc.record({ requests: fc.array(request, { maxLength: 5 }), permanent: fc.nat(3), isAsked: fc.boolean() });

test('it holds the requests that were not undone, whenever it is asked', () => {
  fc.assert(
    fc.property(fc.array(run, { minLength: 3 }), (runs) => {
      const undoLog = new UndoLog();
      const index = new BlockIndex(undoLog, ({ keys }) => keys);
      const settled = [];
      for (const { requests, permanent, isAsked } of runs) {
        undoLog.run(requests, permanent, (one) => index.add(one));
        for (const key of isAsked ? KEYS : [])
          expect(index.holdersOf(key)).toEqual([...settled, ...requests].filter(({ keys }) => keys.includes(key)));
        settled.push(...requests.slice(0, permanent));
      }
    }),
    SEEDED,
  );
});
