// An extension that notes each pause of the extension host, as "end length" in milliseconds.
const { appendFileSync } = require('node:fs');

exports.activate = () => {
  let last = Date.now();
  setInterval(() => {
    const now = Date.now();
    if (now - last >= 5) appendFileSync(`${process.env.HOME}/pauses`, `${now} ${now - last}\n`);
    last = Date.now();
  }, 2);
};
