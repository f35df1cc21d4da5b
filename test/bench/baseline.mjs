// Usage: node baseline.mjs hand|parse|split LOG
import { hash } from 'node:crypto';
import { openSync, readSync } from 'node:fs';

const [method, path] = process.argv.slice(2);

/** The method by hand: parse each line, and hash its three segments. */
function byHand(line) {
  const record = JSON.parse(line.toString());
  const logged = record.payload ?? record.request?.body ?? record.request;
  const body = typeof logged === 'string' ? JSON.parse(logged) : logged;
  const segments = body && [body.tools, body.system ?? body.instructions, body.messages ?? body.input];
  return segments?.map((segment) => hash('md5', JSON.stringify(segment ?? null)));
}

const file = openSync(path, 'r');
let buffer = Buffer.allocUnsafe(4 * 1024 * 1024);
let lines = 0;
for (let held = 0, count; (count = readSync(file, buffer, held, buffer.length - held, null)) > 0;) {
  const chunk = buffer.subarray(0, held + count);
  let from = 0;
  for (let end; (end = chunk.indexOf(0x0a, from)) >= 0; from = end + 1) {
    if (method === 'hand') byHand(chunk.subarray(from, end));
    if (method === 'parse') JSON.parse(chunk.toString('utf8', from, end));
    lines++;
  }
  held = chunk.copy(buffer, 0, from);
  if (held === buffer.length) buffer = Buffer.concat([buffer], held * 2);
}
console.log(lines);
