import { expect, test } from 'vitest';
import { Agent } from '../support/apis';
import { useWorkbench } from './support/session';

let code;
useWorkbench((started) => (code = started));

test.each(['Responses', 'Gemini'])('a click on a %s break selects the digit that changed', async (api) => {
  await code.openLog(`${api}-payload.jsonl`, Agent.withNewId(api).log);
  await code.view.locator('.row.break').first().click();
  await expect
    .poll(() => code.selectionIn('modified'))
    .toMatchObject({ lead: 'message_id: 1284', selected: '8', isMarked: true });
});
