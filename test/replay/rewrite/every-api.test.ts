import { describe, expect, test } from 'vitest';
import { SEGMENTS } from '../../../src/apis/terms';
import { canonicalOf, toolNameOf } from '../../../src/prompt/prompt';
import { SPELLINGS } from '../../support/apis';
import { readingOf } from '../../support/sessions';
import { expectValid } from '../../support/valid-requests';
import { added, draftsIn, rewritten } from './support';

const Messages = {
  url: 'https://api.anthropic.com/v1/messages',
  request: ({ system, tools, history }) => ({
    model: 'claude-sonnet-4-5',
    max_tokens: 100,
    tools: tools.map((name) => ({ name, input_schema: { type: 'object' } })),
    system,
    messages: history.flatMap(({ user, assistant, call, result }) =>
      call
        ? [
            { role: 'assistant', content: [{ type: 'tool_use', id: call, name: 'booking', input: {} }] },
            { role: 'user', content: [{ type: 'tool_result', tool_use_id: call, content: result }] },
          ]
        : [{ role: user ? 'user' : 'assistant', content: user ?? assistant }],
    ),
  }),
};

const HISTORY = [{ user: 'First?' }, { assistant: 'Reply.' }, { user: 'Second?' }, { call: 'c1', result: 'Result.' }];
const STORY = { system: 'Rules.\nClock.', tools: ['booking', 'sailing'], history: HISTORY };
const WORDS = /[A-Z][a-z]+(?=[.?])/g;

describe.each([
  ['Messages', 'claude-sonnet-4-5', '1h'],
  ['Messages', 'deepseek-chat', undefined],
  ['Chat', 'anthropic/claude-sonnet-4.5', '1h'],
  ['Chat', 'gpt-5.6', '12h'],
  ['Chat', 'gpt-5.5', undefined],
  ['Responses', 'gpt-5.6', '12h'],
  ['Responses', 'gpt-5.5', undefined],
  ['Converse', undefined, '1h'],
  ['Gemini', undefined, undefined],
])('%s for %s', (api, model, longer) => {
  const spelling = SPELLINGS[api] ?? Messages;
  const url = model ? new URL(spelling.url, 'http://gateway').pathname : spelling.url;
  const bodyOf = (story) => ({ ...spelling.request({ ...STORY, ...story }), ...(model && { model }) });
  const logged = (...stories) => draftsIn(stories.map((story) => ({ url, request: bodyOf(story) })));

  /** The written body, read as a log is: the words of each segment by role, and where its breakpoints are. */
  function afresh(change, ...earlier) {
    const { drafts, write } = logged(...earlier, {});
    const body = write({ ...drafts.at(-1), ...change(drafts.at(-1), ...drafts) });
    expectValid(api, body);
    const { requests, promptOf } = readingOf([{ url, request: body }]);
    const prompt = promptOf(requests[0]);
    const wordsOf = (block) => JSON.stringify(canonicalOf(block)).match(WORDS) ?? [];
    const blocks = SEGMENTS.flatMap((segment) => prompt.blocks(segment));
    return {
      body,
      tools: prompt.blocks('tools').map(toolNameOf),
      system: prompt.blocks('system').flatMap(wordsOf),
      messages: prompt.blocks('messages').flatMap(wordsOf),
      notedBy: blocks.find((block) => wordsOf(block).includes('Note'))?.role,
      marks: requests[0].outline.breakpoints.map(({ end, ttl }) => `${wordsOf(blocks[end - 1]).at(-1)} ${ttl}`),
    };
  }

  test('a draft that no change touched gives the logged body', () => {
    const { drafts, write } = logged({});
    expect(JSON.stringify(write(drafts[0]))).toBe(JSON.stringify(bodyOf({})));
  });

  test('other tools change nothing else, and may come from another request', () => {
    const tools = ['harbour', 'sailing', 'booking'];
    const change = (own, other) => ({ tools: [other.tools[0], own.tools[1], own.tools[0]] });
    expect(JSON.stringify(afresh(change, { tools: ['harbour'] }).body)).toBe(JSON.stringify(bodyOf({ tools })));
  });

  test('an old result and an old system prompt are put back', () => {
    const older = { system: 'Older.', history: HISTORY.with(-1, { call: 'c1', result: 'Older.' }) };
    const change = (own, other) => ({ system: other.system, messages: own.messages.with(-1, other.messages.at(-1)) });
    expect(afresh(change, older).body).toEqual(bodyOf(older));
  });

  test('dropped blocks take their messages with them', () => {
    expect(afresh(({ messages }) => ({ messages: messages.slice(2) })).body).toEqual(
      bodyOf({ history: HISTORY.slice(2) }),
    );
  });

  test('a result gets a shorter text', () => {
    const change = ({ messages }) => ({
      messages: messages.with(-1, rewritten(messages.at(-1), 'Short.', messages.at(-1).mark)),
    });
    expect(afresh(change).body).toEqual(bodyOf({ history: HISTORY.with(-1, { call: 'c1', result: 'Short.' }) }));
  });

  test.each([
    ['at the very start', 0, ['Note', 'First', 'Reply', 'Second', 'Result']],
    ['after a question', 1, ['First', 'Note', 'Reply', 'Second', 'Result']],
    ['before a question', 2, ['First', 'Reply', 'Note', 'Second', 'Result']],
    ['before a result', -1, ['First', 'Reply', 'Second', 'Result', 'Note']],
    ['at the end', 99, ['First', 'Reply', 'Second', 'Result', 'Note']],
  ])('text that is added %s is the user’s', (_, index, words) => {
    const { messages, notedBy } = afresh((own) => ({ messages: own.messages.toSpliced(index, 0, added('Note.')) }));
    expect([messages, notedBy]).toEqual([words, 'user']);
  });

  test('text moves from the system prompt to the end, and into it', () => {
    const { system, messages } = afresh((own) => ({
      system: [rewritten(own.system[0], 'Rules.'), added('Note.')],
      messages: [...own.messages, added('Clock.')],
    }));
    expect([system, messages.at(-1)]).toEqual([['Rules', 'Note'], 'Clock']);
  });

  test('a request loses its system prompt and its tools, and one without gets them', () => {
    const bare = afresh(() => ({ system: [], tools: [] }));
    expect([bare.system, bare.tools]).toEqual([[], []]);
    const { drafts, write } = draftsIn([bodyOf({}), bare.body].map((request) => ({ url, request })));
    const body = write({ ...drafts[1], tools: drafts[0].tools, system: [added('Note.')] });
    expectValid(api, body);
    const [again] = draftsIn([{ url, request: body }]).drafts;
    expect(SEGMENTS.map((segment) => again[segment].length)).toEqual([2, 1, drafts[0].messages.length]);
  });

  if (longer) {
    const unmarked = (blocks) => blocks.map((block) => ({ ...block, mark: undefined }));

    test('the draft’s marks are the only breakpoints', () => {
      const { marks, system } = afresh((own) => ({
        system: [rewritten(own.system[0], 'Rules.', longer), rewritten(own.system[0], '\nClock.')],
        messages: [...unmarked(own.messages).with(-1, { ...own.messages.at(-1), mark: '5m' }), added('Note.')],
      }));
      expect([marks, system]).toEqual([
        [`Rules ${longer}`, 'Result 5m'],
        ['Rules', 'Clock'],
      ]);
      expect(afresh((own) => ({ system: unmarked(own.system), messages: unmarked(own.messages) })).marks).toEqual([]);
    });

    test('a mark on a call or a reply stands where the host takes it', () => {
      const change = (own) => ({
        system: unmarked(own.system),
        messages: own.messages.map((block) => ({ ...block, mark: block.kind === 'tool-call' ? '5m' : undefined })),
      });
      expect(afresh(change).marks).toEqual([api === 'Messages' || api === 'Converse' ? 'undefined 5m' : 'Second 5m']);
    });
  } else {
    test('split and added text stay one string', () => {
      const { body } = afresh((own) => ({
        system: [rewritten(own.system[0], 'Rules.'), rewritten(own.system[0], '\nClock.'), added('Note.')],
        messages: own.messages.toSpliced(1, 0, added('Note.')),
      }));
      const history = HISTORY.with(0, { user: 'First?\n\nNote.' });
      expect(body).toEqual(bodyOf({ system: 'Rules.\n\nClock.\n\nNote.', history }));
    });
  }
});
