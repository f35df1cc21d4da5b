import { expect, test } from 'vitest';
import { applicationsIn } from '../../src/replay/drafting/applications';
import { readingOf } from '../support/sessions';

test('a text that no context holds is replayed in long passages, and the text beside it by its lines', () => {
  const messages = [{ role: 'user', content: 'The ferry leaves at nine.\n'.repeat(400_000) }];
  const { requests, promptOf } = readingOf([{ model: 'claude-sonnet-4-6', system: 'Be brief.\nBe kind.', messages }]);
  const [draft] = [...applicationsIn(requests, promptOf)].flatMap((application) => application?.drafts ?? []);
  expect([...draft.system, ...draft.messages].map(({ lines }) => lines?.length)).toEqual([2, 40]);
});
