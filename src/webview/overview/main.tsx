import { config } from '@vscode/l10n';
import { createBirpc } from 'birpc';
import { render } from 'preact';
import type { OverviewActions, OverviewEvents } from '../../present/overview/protocol';
import { vscode } from '../host';
import { App } from './app';

const root = document.body.appendChild(document.createElement('div'));
let isReady = false;

const draw: OverviewEvents['changed'] = (status, scope) => {
  // The answer to `ready` brings the translations, and a status that is no older.
  if (isReady) render(<App host={host} status={status} scope={scope} />, root);
};
const host = createBirpc<OverviewActions, OverviewEvents>(
  { changed: draw },
  {
    post: (data) => vscode.postMessage(data),
    on: (listener) => addEventListener('message', ({ data }) => listener(data)),
    timeout: -1,
  },
);

void host.ready().then(({ status, scope, translations }) => {
  config({ contents: translations });
  isReady = true;
  draw(status, scope);
});
