import { appendFileSync, mkdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { constants, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { run } from '../../src/cli/run';
import { Xxh64 } from '../../src/log/xxh64';
import { Log } from '../../src/reading/log';
import { linesOf } from '../support/chat';
import { copyOfFixture, fixture, PRICES, recordsIn, saved, temporaryFolder } from '../support/logs';
import { failureAt, reportOf } from '../support/sources';

const DAMAGES = {
  missing: (path) => rmSync(path),
  cut: (path) => truncateSync(path, 60),
};

async function expectProblemWith(log, name) {
  const { problems, health } = await reportOf(log);
  expect(problems[0].message).toContain(name);
  expect(health).not.toBe('healthy');
  expect((await run(['check', log])).status).not.toBe(0);
}

describe.each(Object.entries(DAMAGES))('a %s file is a problem that names it', (_, damage) => {
  test.each([
    ['claude-code-bodies/index.jsonl', '00000002.request.json'],
    ['claude-code-bodies/index.jsonl', 'req_ferry2.response.json'],
    ['codex-trace/trace.jsonl', 'payloads/000001.zst'],
    ['copilot/main.jsonl', 'system_prompt_1.json'],
  ])('%s without %s', async (log, name) => {
    const path = copyOfFixture(log);
    damage(join(dirname(path), name));
    await expectProblemWith(path, name);
  });
});

test('a lost file stops being a problem when it comes, and a redacted copy keeps it without its name', async () => {
  const path = copyOfFixture('claude-code-bodies/index.jsonl');
  const response = join(dirname(path), 'req_ferry3.response.json');
  const whole = readFileSync(response);
  rmSync(response);
  const copy = join(temporaryFolder(), 'copy.jsonl');
  await run(['redact', path, '--out', copy]);
  expect((await reportOf(copy)).problems).toHaveLength(1);
  expect(readFileSync(copy, 'utf8')).not.toContain('req_ferry3');
  const log = new Log(path).readToEnd();
  expect(log.reading(PRICES, false).problemCount).toBe(1);
  writeFileSync(response, whole);
  expect(log.readToEnd().reading(PRICES, false).problemCount).toBe(0);
});

test('a sub-agent’s log that Copilot names, and that is gone, is a problem', async () => {
  const path = copyOfFixture('copilot/main.jsonl');
  const child = { ...recordsIn(path)[0], type: 'child_session_ref', attrs: { childLogFile: 'runSubagent-1.jsonl' } };
  appendFileSync(path, linesOf([child]));
  await expectProblemWith(path, 'runSubagent-1.jsonl');
});

test.each([
  ['openclaw-exact', 'agents/main/sessions', 'ferry-1.jsonl'],
  ['openclaw-cut', 'logs', 'cache-trace.jsonl'],
])('a damaged companion in %s is a problem once it costs a request its usage', async (state, folder, name) => {
  const path = copyOfFixture(`${state}/logs/anthropic-payload.jsonl`);
  const companion = join(path, '../..', folder, name);
  const text = readFileSync(companion, 'utf8');
  writeFileSync(companion, `stray text\n${text}`);
  expect((await reportOf(path)).problems).toEqual([]);
  writeFileSync(companion, text.replace(/^(.{30}).*"cacheWrite":1668.*$/gm, '$1'));
  await expectProblemWith(path, name);
});

/** A zstd frame of one block that is stored as it is. */
function frameOf(text, { isWhole = true } = {}) {
  const bytes = Buffer.from(text);
  const [header, checksum, hash] = [Buffer.alloc(3), Buffer.alloc(8), new Xxh64()];
  header.writeUIntLE((bytes.length << 3) | Number(isWhole), 0, 3);
  hash.update(bytes);
  checksum.writeBigUInt64LE(hash.digest());
  return Buffer.concat([Buffer.from('28b52ffd0458', 'hex'), header, bytes, checksum.subarray(0, isWhole ? 4 : 0)]);
}

describe('a packed log', () => {
  const text = readFileSync(fixture('plain.jsonl'), 'utf8');

  // As `zstd` notes them: the lower half of the hash.
  test.each([
    [0, '51d8e999'],
    [15, 'e6ee5d3f'],
    [1005, 'f590becc'],
  ])('has the checksum of %i bytes, in whatever pieces they come', (length, expected) => {
    const [bytes, hash] = [Buffer.alloc(length, 'ferry'), new Xxh64()];
    for (let at = 0; at < length; at += 77) hash.update(bytes.subarray(at, at + 77));
    expect(hash.digest().toString(16).slice(-8)).toBe(expected);
  });

  test('with a flipped bit is refused', async () => {
    const packed = frameOf(text);
    packed[packed.indexOf('ferry')] ^= 1;
    expect(await failureAt(saved(packed))).toContain('compressed data is damaged');
  });

  test('from pzstd starts with a frame to skip', async () => {
    const packed = Buffer.concat([Buffer.from('502a4d180400000039060000', 'hex'), frameOf(text)]);
    expect(await reportOf(saved(packed))).toEqual(await reportOf(fixture('plain.jsonl')));
  });

  test.each([
    ['zstd', frameOf(text, { isWhole: false })],
    ['gzip', gzipSync(text, { finishFlush: constants.Z_SYNC_FLUSH })],
    ['an array', `[${text.trim().replaceAll('\n', ',')},`],
  ])('that is cut between two records says so: %s', async (_, content) => {
    const { totals, problems } = await reportOf(saved(content));
    expect(totals.requests).toBe(4);
    expect(problems).toMatchObject([{ message: expect.stringContaining('cut off') }]);
  });
});

test('a Codex request with an image is put together from its fragments and parts', () => {
  const image = { type: 'input_image', image_url: 'IMAGE' };
  const body = { model: 'gpt-5', input: [{ role: 'user', content: [{ type: 'input_text', text: 'What?' }, image] }] };
  const payloads = {
    layout: JSON.stringify(JSON.stringify(body).split('"IMAGE"')),
    image: '"data:image/png;base64,QQ"',
  };
  const shard = Object.entries(payloads).flatMap(([id, text]) => {
    const header = Buffer.alloc(10);
    header.writeUInt16LE(id.length);
    header.writeUInt32LE(text.length, 2);
    return [header, Buffer.from(id + text)];
  });
  const reference = { raw_payload_id: 'layout', shard: 1, parts: [{ raw_payload_id: 'image', shard: 1 }] };
  const rows = [{ type: 'inference_started', request_payload: reference }, { type: 'inference_failed' }];
  const path = saved(linesOf(rows.map((payload) => ({ wall_time_unix_ms: 1.8e12, payload }))));
  mkdirSync(join(path, '../payloads'));
  writeFileSync(join(path, '../payloads/000001.zst'), frameOf(Buffer.concat(shard)));
  const [call] = new Log(path).readToEnd().calls();
  expect(call.body.input[0].content[1].image_url).toBe('data:image/png;base64,QQ');
});
