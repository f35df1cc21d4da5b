import { expect, test } from 'vitest';
import { Chat, logWithChange } from '../support/chat';
import { useWorkbench } from './support/session';

let code;
useWorkbench((started) => (code = started));

const WIDTHS = [300, 400, 470, 720, 930];

/** Large sums over two days, with a bad line, a request without usage and one without an output count. */
function awkwardLog() {
  const dear = ({ response }) => (response.usage.input_tokens = 98_765_432);
  const chat = new Chat().ask().send('miss', { edit: dear });
  chat.callTool().send('hit', { edit: ({ response }) => delete response.usage.output_tokens });
  chat.ask().send('miss', { after: 86_400, edit: dear }).ask().send('unlogged');
  return `${chat.log}stray text\n`;
}

/** The numbers on screen of which only a part shows, or that run into the next cell. Runs in the view. */
function cutNumbers(main) {
  const cut = [];
  const walker = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    // An excerpt is the log's own text, and a hash that has shrunk to a mark is kept for screen readers.
    if (node.parentElement.closest('.change, .in-full')) continue;
    for (const { 0: number, index } of node.textContent.matchAll(/\$?\d[\d.,:]*\d\+?/g)) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + number.length);
      const { left, right } = range.getBoundingClientRect();
      for (let box = node.parentElement; box; box = box.parentElement) {
        const { overflowX, textOverflow } = getComputedStyle(box);
        if (overflowX === 'visible' && !box.matches('[role=gridcell]')) continue;
        const start = box.getBoundingClientRect().left;
        const end = start + box.clientWidth;
        const goesWhole = textOverflow === 'ellipsis' && node.parentElement.matches('.whole-number');
        if (goesWhole || right === left || left >= end) break;
        if (right > end + 1 || left < start - 1) cut.push(number);
      }
    }
  }
  return cut;
}

/** Whether each of these lies wholly within every box that could clip it. */
const inSight = (locator) =>
  locator.evaluateAll((elements) =>
    Promise.all(
      elements.map(
        (element) =>
          new Promise((resolve) =>
            new IntersectionObserver(([entry]) => resolve(entry.intersectionRatio > 0.98)).observe(element),
          ),
      ),
    ),
  );

test.each([
  ['the sample', () => code.openSample()],
  ['large sums and warnings', () => code.openLog('awkward-payload.jsonl', awkwardLog())],
])('from 300 px on, no number is cut, and cost, loss and advice are in sight: %s', async (_, open) => {
  await open();
  const { view } = code;
  for (const width of WIDTHS) {
    await code.resizeView(width, 600);
    expect(await view.locator('main').evaluate(cutNumbers), `${width} px`).toEqual([]);
    expect((await view.getByRole('treegrid').boundingBox()).height).toBeGreaterThanOrEqual(300);
    const cost = code.selectedRow.getByRole('gridcell').last();
    const loss = view.locator('[aria-selected=true] + .row .loss');
    const advice = view.locator('.findings .advice').first();
    await expect.poll(() => inSight(cost.or(loss).or(advice)), { message: `${width} px` }).toEqual([true, true, true]);

    await code.selectedRow.hover();
    await view.getByRole('tooltip').waitFor();
    expect(await inSight(view.getByRole('tooltip').locator('.sum span'))).not.toContain(false);
    await code.page.mouse.move(0, 0);
  }
});

test('warnings about the data stay by the totals, sums have their plus, and rows have their date', async () => {
  await code.openLog('awkward-payload.jsonl', awkwardLog());
  await code.resizeView(300, 600);
  const warnings = code.view.getByRole('button', { name: /could not be read|Usage is missing|no output count/ });
  expect(await inSight(warnings)).toEqual([true, true, true]);
  await warnings.last().click();
  expect(await warnings.last().innerText()).toContain('so costs leave that output out.');

  await code.resizeView(930, 600);
  const turn = code.view.locator('.row.turn').first();
  expect(await turn.innerText()).toMatch(/\$[\d.]+\+$/);
  expect(await code.request(2).innerText()).toMatch(/0[56]-\d\d \d\d:\d\d:\d\d[^]*\$[\d.]+\+$/);
  await turn.hover();
  await expect.poll(() => code.view.getByRole('tooltip').innerText()).toMatch(/Output\s+50\+[^]*Total\s+\$[\d.]+\+/);
});

test('a narrow view marks a changed hash, and the details take turns with the findings', async () => {
  await code.openLog('marks-payload.jsonl', logWithChange('id: 1', 'id: 2'));
  await code.resizeView(300, 600);
  const marks = await code.selectedRow
    .locator('.hash')
    .evaluateAll((cells) => cells.map((cell) => getComputedStyle(cell, '::before').content[1]));
  expect(marks).toEqual(['·', '■', '·']);

  const heading = code.view.getByRole('button', { name: /^#2/ });
  await heading.click();
  await code.view.locator('.prompt-map').waitFor();
  expect(await code.view.locator('.findings li').count()).toBe(0);
  expect(await code.view.locator('main').evaluate(cutNumbers)).toEqual([]);
  expect((await code.view.getByRole('treegrid').boundingBox()).height).toBeGreaterThanOrEqual(300);
  await heading.click();
  await code.view.locator('.findings li').waitFor();
});
