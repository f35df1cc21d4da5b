// Writes an opencode store with so many copies of the fixture's session. It needs Node 22.
const { readFileSync } = require('node:fs');
const { DatabaseSync } = require('node:sqlite');

const [path, sessions] = process.argv.slice(2);
const { messages } = JSON.parse(readFileSync('fixtures/opencode-export.json', 'utf8'));
const database = new DatabaseSync(path);
const insert = (table, ...values) =>
  database.prepare(`INSERT INTO ${table} VALUES (${values.map(() => '?')})`).run(...values);

database.exec(`${readFileSync('fixtures/opencode-store.sql', 'utf8')}
  CREATE INDEX session_parent ON session (parent_id);
  CREATE INDEX message_session ON message (session_id, time_created);
  CREATE INDEX part_message ON part (message_id);
  BEGIN`);
for (let index = 0; index < Number(sessions); index++) {
  const session = `ses_${index}`;
  insert('session', session, null, `/work/project-${index % 20}`, 'Boats', index, index);
  for (const { info, parts } of messages) {
    // At the same time, it would count as a copy of another session's message.
    const created = info.time.created + index * 60_000;
    const { id, ...data } = { ...info, time: { created, completed: created + 900 } };
    insert('message', session + id, session, created, created, JSON.stringify(data));
    for (const part of parts) insert('part', session + part.id, session + id, JSON.stringify(part));
  }
}
database.exec('COMMIT');
