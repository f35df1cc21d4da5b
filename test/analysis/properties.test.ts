import fc from 'fast-check';
import { expect, test } from 'vitest';
import { restoreViewState } from '../../src/present/view/state';
import { Chat, JUST_CACHED, linesOf } from '../support/chat';
import { diffOf, reportOn, requestsOn, sessionOn } from '../support/logs';
import { SEEDED } from '../support/seeded';

const text = fc.string({ unit: fc.constantFrom(...'ab 7\n"\\[末😀'), minLength: 1, maxLength: 30 });
const steps = fc.array(fc.tuple(fc.nat(2), fc.constantFrom('ask', 'callTool'), text), { minLength: 1, maxLength: 10 });

/** Three interleaved conversations. `each` may change one before it sends, and says what the cache does. */
function converse(moves, each) {
  const records = [];
  const chats = [1, 2, 3].map((seed) =>
    new Chat({ seed, records, length: JUST_CACHED }).ask(`Task ${seed}`).send('miss'),
  );
  moves.forEach(([who, move, words], index) => chats[who][move](words).send(each(chats[who], index)));
  return records;
}

test('appending to a conversation is never a break', () => {
  fc.assert(
    fc.property(steps, fc.constantFrom('hit', 'unlogged'), (moves, cache) => {
      const { requests, findings } = reportOn(linesOf(converse(moves, () => cache)));
      expect(requests.slice(3).map((request) => request.verdict)).toEqual(moves.map(() => 'hit'));
      expect(findings).toEqual([]);
    }),
    SEEDED,
  );
});

test('moving markers or respelling JSON changes no hash', () => {
  fc.assert(
    fc.property(steps, fc.infiniteStream(fc.boolean()), (moves, coins) => {
      const toss = () => coins.next().value;
      const respelledBlock = (block) => {
        const fields = Object.entries({ ...block, cache_control: toss() ? { type: 'ephemeral' } : undefined });
        return Object.fromEntries(toss() ? fields.reverse() : fields);
      };
      const respelled = ({ role, content }) => ({
        content: content[0].text !== undefined && toss() ? content[0].text : content.map(respelledBlock),
        role,
      });
      const records = converse(moves, () => 'hit');
      const others = records.map(({ request: { tools, system, messages, ...rest } }) => ({
        messages: messages.map(respelled),
        tools: tools.map(respelledBlock),
        system: system.map(respelledBlock),
        ...rest,
      }));
      const hashesIn = (log) => requestsOn(log).map((request) => request.hashes);
      expect(hashesIn(linesOf(others).replaceAll('末', '\\u672b').replaceAll('"role":', ' "role" : '))).toEqual(
        hashesIn(linesOf(records)),
      );
    }),
    SEEDED,
  );
});

function stringsIn(value, path) {
  return Object.entries(value).flatMap(([key, child]) => {
    const childPath = Array.isArray(value) ? `${path}[${key}]` : `${path}.${key}`;
    if (typeof child === 'object') return key === 'cache_control' ? [] : stringsIn(child, childPath);
    return key === 'role' || key === 'type' ? [] : [{ holder: value, key, path: childPath }];
  });
}

test('one changed character is found at its path and offset, and marked in the diff', async () => {
  await fc.assert(
    fc.asyncProperty(
      steps,
      fc.nat(),
      fc.nat(),
      fc.constantFrom(...'Q%漢😁'),
      async (moves, which, place, character) => {
        const chat = Chat.warm({ length: JUST_CACHED });
        for (const [, move, words] of moves) chat[move](words).send();
        const cachedMessages = chat.messages.length;
        const { tools, system, messages } = chat.ask().send('miss').records.at(-1).request;
        const strings = [
          ...stringsIn(tools, 'tools'),
          ...stringsIn(system, 'system'),
          ...stringsIn(messages.slice(0, cachedMessages), 'messages'),
        ];
        const { holder, key, path } = strings[which % strings.length];
        const characters = [...holder[key]];
        const offset = place % characters.length;
        fc.pre(characters[offset] !== character);
        holder[key] = characters.with(offset, character).join('');

        const { log } = chat;
        const { line, break: broke } = requestsOn(log).at(-1);
        expect(broke.divergences).toMatchObject([{ path, offset }]);
        const [left, right] = diffOf(await sessionOn(log), `r${line}`);
        expect([left.marked, right.marked]).toEqual([characters[offset].replace('\n', ''), character]);
        // A tool's heading repeats its name.
        expect(left.lead.replace(/━━ tool.*/g, '')).toBe(right.lead.replace(/━━ tool.*/g, ''));
      },
    ),
    { ...SEEDED, numRuns: 400 },
  );
});

test('the rows add up to the log', async () => {
  await fc.assert(
    fc.asyncProperty(steps, fc.array(fc.boolean()), async (moves, breaks) => {
      const log = linesOf(
        converse(moves, (chat, index) => (breaks[index] ? ((chat.system[0] += '!'), 'miss') : 'hit')),
      );
      const { requests, totals, findings } = reportOn(log);
      const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);
      expect(sum(requests, (request) => request.cost)).toBeCloseTo(totals.cost, 9);
      expect(sum(findings, (finding) => finding.wasted)).toBeCloseTo(totals.wasted, 9);
      expect(totals.breaks).toBe(breaks.slice(0, moves.length).filter(Boolean).length);

      const { rows } = (await sessionOn(log)).page({
        shape: restoreViewState({}),
        first: 0,
        count: 99,
        anchor: '',
        selected: '',
      });
      for (const kind of ['conversation', 'turn', 'request']) {
        for (const column of ['cacheWrite', 'cacheRead']) {
          const shown = rows.filter((row) => row.kind === kind);
          expect(sum(shown, (row) => Number(row[column].replaceAll(',', '')))).toBe(
            sum(requests, ({ usage }) => usage[column]),
          );
        }
      }
    }),
    SEEDED,
  );
});
