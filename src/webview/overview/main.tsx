import { config } from '@vscode/l10n';
import { render } from 'preact';
import type { OverviewActions, OverviewEvents } from '../../present/overview/protocol';
import { connect, vscode } from '../vscode-api';
import { App } from './app';

const root = document.body.appendChild(document.createElement('div'));
let isReady = false;

const draw: OverviewEvents['changed'] = (status, scope) => {
  // The extension gets this back when VS Code restores the tab.
  vscode.setState(scope);
  // Nothing is drawn without the translations. They come with the answer to `ready`, and so does the latest status.
  if (isReady) render(<App host={host} status={status} scope={scope} />, root);
};
const host = connect<OverviewActions, OverviewEvents>({ changed: draw });

void host.ready().then(({ status, scope, translations }) => {
  config({ contents: translations });
  isReady = true;
  draw(status, scope);
});
