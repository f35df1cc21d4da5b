import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { chromium } from 'playwright-core';
import { vi } from 'vitest';
import { findProgram, startCodeServer } from './code-server';

/** With the Explorer open, a diff beside a log is inline on the first and side by side on the second. */
export const LAPTOP = { width: 1280, height: 720 };
export const WIDE = { width: 1840, height: 1000 };

/** VS Code in a browser, and the things that a user does to it. */
export class Workbench {
  constructor(
    readonly server,
    readonly browser,
    readonly page,
  ) {}

  static async start({ locale = 'en-US', ...options } = {}) {
    const server = await startCodeServer(options);
    const browser = await chromium.launch({ executablePath: findProgram('chromium') });
    const page = await browser.newPage({
      viewport: LAPTOP,
      locale,
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    page.setDefaultTimeout(30_000);
    const workbench = new Workbench(server, browser, page);
    const loaded = page.goto(server.url).then(() => workbench.waitForEditors());
    await loaded.catch(async (error) => {
      await page.screenshot({ path: 'test-results/start.png' });
      await workbench.stop();
      throw error;
    });
    return workbench;
  }

  async stop() {
    await this.browser.close();
    await this.server.stop();
  }

  async waitForExtension() {
    await this.page.locator('.monaco-workbench .statusbar-item').first().waitFor();
    await this.quickOpen('>Prefixbreak: ', 'Prefixbreak: ');
    await this.page.keyboard.press('Escape');
  }

  /** A file opened before the extension's editors have registered opens as text, and they come after its commands. */
  async waitForEditors() {
    await this.waitForExtension();
    const probe = join(this.server.root, 'probe.jsonl');
    writeFileSync(probe, '{}');
    await this.openFile(probe);
    await this.activeTab.waitFor();
    const isOffered = async () => {
      await this.page.keyboard.press('Escape');
      await this.command('View: Reopen Editor With...');
      await this.picks
        .filter({ hasText: /^Prefixbreak/ })
        .first()
        .waitFor({ timeout: 2000 });
    };
    await vi.waitFor(isOffered, { timeout: 60_000 });
    await this.closeAll();
  }

  get picks() {
    return this.page.locator('.quick-input-widget:visible .monaco-list-row');
  }

  /** Lists are filled once, so an entry that comes late takes another try. */
  async quickOpen(text, entry) {
    // Left where the last entry was clicked, the pointer can raise a tooltip over the next.
    await this.page.mouse.move(0, 0);
    for (let tries = 1; ; tries++) {
      try {
        await this.page.keyboard.press('F1');
        await this.page.locator('.quick-input-widget:visible input[type=text]').fill(text, { timeout: 2000 });
        const found = this.picks.filter({ hasText: entry }).first();
        await found.waitFor({ timeout: 2000 });
        return found;
      } catch (error) {
        if (tries === 20) throw error;
        await this.page.keyboard.press('Escape');
      }
    }
  }

  async command(title) {
    await (await this.quickOpen(`>${title}`, title)).click();
  }

  async pick(text) {
    await this.picks.filter({ hasText: text }).first().click();
  }

  /** A menu ignores a click in the first moments after it opens, so the keyboard confirms. */
  async menu(entry) {
    await this.page.getByRole('menuitem', { name: entry, exact: true }).hover();
    await this.page.keyboard.press('Enter');
  }

  async configure(settings) {
    await this.command('Preferences: Open User Settings (JSON)');
    await this.page
      .locator('.editor-group-container.active .monaco-editor.focused', { hasText: 'workbench' })
      .waitFor();
    const text = JSON.stringify({ ...this.server.settings, ...settings });
    await this.page.evaluate((json) => navigator.clipboard.writeText(json), text);
    await this.page.keyboard.press('Control+A');
    await this.page.keyboard.press('Control+V');
    await this.page.locator('.tab.dirty').waitFor();
    await this.page.keyboard.press('Control+S');
    await this.page.locator('.tab.dirty').waitFor({ state: 'detached' });
    await this.command('View: Close Editor');
  }

  /** Writes a file into the workspace, from text or from `{ copyOf }`. */
  put(name, content) {
    const path = join(this.server.workspace, name);
    mkdirSync(dirname(path), { recursive: true });
    if (content.copyOf) copyFileSync(content.copyOf, path);
    else writeFileSync(path, content);
    return path;
  }

  async openFile(path) {
    await (await this.quickOpen(path, path.split('/').at(-1))).click();
  }

  async openLog(name, content) {
    const path = this.put(name, content);
    await this.openFile(path);
    await this.rows.first().waitFor();
    return path;
  }

  async openSample() {
    await this.command('Prefixbreak: Open Sample Log');
    await this.selectedRow.waitFor();
  }

  async closeAll() {
    await this.page.keyboard.press('Escape');
    await this.command('View: Close All Editor Groups');
    await this.page.locator('.tab, .editor-group-container.locked').first().waitFor({ state: 'detached' });
  }

  async closeFolder() {
    await this.page.goto(new URL('?ew=true', this.server.url).href);
    await this.waitForEditors();
  }

  async reload() {
    await Promise.all([this.page.waitForEvent('load'), this.command('Developer: Reload Window')]);
    await this.page.locator('.tab').first().waitFor();
  }

  get view() {
    return this.page.locator('iframe.webview.ready:visible').contentFrame().frameLocator('#active-frame');
  }

  /** Resizes the window until the log's view has this size. */
  async resizeView(width, height) {
    await vi.waitUntil(
      async () => {
        const [inner, outer] = [await this.view.locator('main').boundingBox(), this.page.viewportSize()];
        const frame = await this.page.locator('.monaco-workbench').boundingBox();
        if (frame.width !== outer.width || frame.height !== outer.height) return false;
        const [wider, higher] = [Math.round(width - inner.width), Math.round(height - inner.height)];
        await this.page.setViewportSize({ width: outer.width + wider, height: outer.height + higher });
        await this.view
          .locator('main')
          .evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
        return wider === 0 && higher === 0;
      },
      { timeout: 30_000 },
    );
  }

  get rows() {
    return this.view.locator('.rows [role=row]');
  }

  get selectedRow() {
    return this.view.locator('[role=row][aria-selected=true]');
  }

  request(number) {
    return this.view.locator('.row.request').filter({ has: this.view.getByText(`#${number}`, { exact: true }) });
  }

  get activeTab() {
    return this.page.locator('.editor-group-container.active .tab.active');
  }

  async editorText() {
    const lines = this.page.locator('.editor-group-container.active .view-lines');
    return (await lines.innerText()).replaceAll('\u00a0', ' ');
  }

  /** The old text that an inline diff has on screen, top to bottom, with its wrapped lines joined. */
  removedOnScreen() {
    return this.page.locator('.monaco-diff-editor .editor.modified').evaluate((editor) => {
      const frame = editor.getBoundingClientRect();
      return [...editor.querySelectorAll('.line-delete .view-line')]
        .map((line) => ({ text: line.textContent.replace(/[\u00a0]/g, ' '), box: line.getBoundingClientRect() }))
        .filter(({ box }) => box.height > 0 && box.top >= frame.top && box.bottom <= frame.bottom)
        .sort((a, b) => a.box.top - b.box.top)
        .map(({ text }) => text)
        .join('');
    });
  }

  async clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** What one side of the diff draws on screen under its selection, and around it. Null if the selection is off screen. */
  selectionIn(side) {
    const selector =
      side === 'only'
        ? '.editor-group-container.active .monaco-editor'
        : `.monaco-diff-editor .editor.${side} .monaco-editor`;
    return this.page
      .locator(selector)
      .first()
      .evaluate((editor) => {
        const frame = editor.getBoundingClientRect();
        const drawn = editor.querySelector('.selected-text') ?? editor.querySelector('.cursor');
        const box = drawn?.getBoundingClientRect();
        const isOnScreen =
          box && box.top >= frame.top && box.bottom <= frame.bottom && box.left >= frame.left && box.left < frame.right;
        const line = [...editor.querySelectorAll('.view-line')].find(
          (one) => Math.abs(one.getBoundingClientRect().top - box?.top) < 4,
        );
        if (!isOnScreen || !line) return null;

        const parts = { lead: '', selected: '', rest: '' };
        const right = drawn.matches('.cursor') ? box.left : box.right;
        const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
        for (let node = walker.nextNode(); node; node = walker.nextNode()) {
          let offset = 0;
          for (const character of node.textContent) {
            const range = new Range();
            range.setStart(node, offset);
            range.setEnd(node, (offset += character.length));
            const { left, width } = range.getBoundingClientRect();
            const middle = left + width / 2;
            if (width > 0)
              parts[middle < box.left ? 'lead' : middle < right ? 'selected' : 'rest'] += character.replace(
                /[\u00a0·]/,
                ' ',
              );
          }
        }
        const isMarked = [...editor.querySelectorAll('[class*=TextEditorDecorationType]')].some((mark) => {
          const { top, left } = mark.getBoundingClientRect();
          return Math.abs(top - box.top) < 6 && Math.abs(left - box.left) < 6;
        });
        return { ...parts, isMarked };
      });
  }
}
