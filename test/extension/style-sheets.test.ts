import { expect, test } from 'vitest';
import { builtCli } from '../support/built-cli';

// The page's policy would refuse any other address.
test.each(['view.css', 'overview/view.css'])('%s holds its font, and loads no other file', (name) => {
  const addresses = builtCli()
    .bundle(name)
    .match(/(?<=url\("?)[^"]{5}/g);
  expect(addresses).toEqual(['data:']);
});
