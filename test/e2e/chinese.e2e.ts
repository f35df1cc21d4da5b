import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useWorkbench } from './support/session';
import { packExtension } from './support/tiny-extension';

/** VS Code gives an extension its translations only when a language pack is installed. This one is empty. */
async function installLanguagePack({ root, data, extensions, install }) {
  const localizations = [
    {
      languageId: 'zh-cn',
      languageName: 'Chinese',
      localizedLanguageName: '中文',
      translations: [{ id: 'vscode', path: './main.json' }],
    },
  ];
  install(
    await packExtension(root, { name: 'chinese', contributes: { localizations } }, { 'main.json': '{"contents":{}}' }),
  );
  const translations = { vscode: join(extensions, 'test.chinese-1.0.0', 'main.json') };
  writeFileSync(
    join(data, 'languagepacks.json'),
    JSON.stringify({
      'zh-cn': {
        hash: '1',
        extensions: [{ extensionIdentifier: { id: 'test.chinese' }, version: '1.0.0' }],
        translations,
      },
    }),
  );
}

let code;
useWorkbench((started) => (code = started), {
  locale: 'zh-CN',
  args: ['--locale', 'zh-cn'],
  prepare: installLanguagePack,
});

test('commands, the view, the plan, causes and advice are in Chinese', async () => {
  await code.command('Prefixbreak: 打开示例日志');
  await expect.poll(() => code.selectedRow.innerText()).toContain('工具变化');
  await expect.poll(() => code.view.locator('body').innerText()).toContain('已花费 $2.03。完成三项修复后约为 $0.64');
  expect(await code.view.locator('body').innerText()).toContain('钱花在了哪里');
  expect(await code.view.locator('.findings').innerText()).toContain('需要修复的问题');
  expect(await code.view.locator('.findings .advice').first().innerText()).toMatch(
    /^[^A-Za-z]*\p{Script=Han}[^A-Za-z]*$/u,
  );
  await code.view.getByRole('button', { name: '仅显示中断' }).click();
  await code.command('Prefixbreak: 转到分歧');
  await code.pick('易变的值');
  await expect.poll(() => code.selectionIn('modified')).toMatchObject({ selected: '8' });
});
