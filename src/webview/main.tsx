import { render } from 'preact';
import { App } from './app';
import { Store } from './store';

const root = document.body.appendChild(document.createElement('div'));
const store: Store = new Store(() => render(<App store={store} />, root));
void store.start();
