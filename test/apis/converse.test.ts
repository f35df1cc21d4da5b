import { expect, test } from 'vitest';
import { Agent } from '../support/apis';
import { reportOn, verdictsOf } from '../support/logs';

test('a cache point marks the block before it, so the one after it may change', () => {
  const verdictWithNoteAt = (place) => {
    const edit = (record) => {
      record.request.messages.at(-1).content.splice(place, 0, { text: 'Only this once.' });
      delete record.response;
    };
    return verdictsOf(reportOn(new Agent('Converse').ask().send(0, { edit }).ask().send(0, { edit }).log))[1];
  };
  expect([verdictWithNoteAt(1), verdictWithNoteAt(2)]).toEqual(['break', 'hit']);
});
