import { expect, test } from 'vitest';
import { builtCli } from '../support/built-cli';

// A file that is still loading when its view closes holds up the next view in VS Code 1.99.
test.each(['view.css', 'overview/view.css'])('%s holds its font, and loads no other file', (name) => {
  const addresses = builtCli()
    .bundle(name)
    .match(/(?<=url\("?)[^"]{5}/g);
  expect(addresses).toEqual(['data:']);
});
