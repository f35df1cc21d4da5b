import { afterAll, beforeAll } from 'vitest';
import { startMockProvider } from '../../support/mock-provider';
import { useWorkbench } from './session';

/** A trusted VS Code in which every provider's variable points at a mock. */
export function useWorkbenchWithMock(onStarted, options = {}) {
  let provider;
  const env = {};
  beforeAll(async () => {
    provider = await startMockProvider();
    for (const name of ['ANTHROPIC', 'OPENAI', 'GOOGLE_GEMINI']) env[`${name}_BASE_URL`] = provider.address;
  });
  afterAll(() => provider.close());
  useWorkbench((code) => onStarted(code, provider), {
    ...options,
    env,
    args: ['--disable-workspace-trust'],
    // The other renderers draw on a canvas, whose text a test cannot read.
    settings: { 'terminal.integrated.gpuAcceleration': 'off' },
  });
}

export const recordingStatus = (code) => code.page.locator('.statusbar-item', { hasText: 'Recording ·' });

export const terminalOf = (code) => code.page.locator('.terminal-wrapper.active .xterm-rows');

/** Waits for the recording's terminal, which must have the focus, and runs a script in it. */
export async function runInTerminal(code, script) {
  await code.view.getByText('Nothing has been recorded yet').waitFor();
  await terminalOf(code)
    .getByText(/[$#]\s*$/)
    .first()
    .waitFor();
  await code.page.keyboard.type(`${process.execPath} ${script}\n`);
}

/** Stops from the status bar, once the agent has ended. */
export async function stopRecording(code) {
  await code.page
    .locator('.terminal-wrapper.active .terminal-command-decoration.codicon-terminal-decoration-success')
    .waitFor();
  await recordingStatus(code).click();
  await recordingStatus(code).waitFor({ state: 'detached' });
}
