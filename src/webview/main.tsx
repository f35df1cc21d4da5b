import { render } from 'preact';
import { App } from './app';
import { Store } from './store';
import { connect, vscode } from './vscode-api';

const root = document.body.appendChild(document.createElement('div'));
const store: Store = new Store(connect, vscode, () => render(<App store={store} />, root));
void store.start();
