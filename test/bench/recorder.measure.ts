import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { Agent } from 'node:http';
import { loadavg } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder } from '../support/logs';
import { KEY, open, PROMPT, serverWith } from '../support/recorder';
import { median, print } from './figures';

const TURN = { role: 'user', content: [{ type: 'text', text: 'The "ferry" leaves at nine.\n'.repeat(30) }] };
const TURNS = Math.ceil(700_000 / JSON.stringify(TURN).length);
const BODY = Buffer.from(JSON.stringify({ ...PROMPT, stream: true, messages: Array(TURNS).fill(TURN) }));
const EVENT = `event: content_block_delta\ndata: {"delta":{"type":"text_delta","text":"${'word '.repeat(10)}"}}\n\n`;

/** The built command, in a process of its own, before a server that starts its stream once it has the request. */
async function recorderBefore(events, pause) {
  const upstream = await serverWith(async (request, response) => {
    await once(request.resume(), 'end');
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (let sent = 0; sent < events; sent++) {
      response.write(EVENT);
      await setTimeout(pause);
    }
    response.end();
  });
  const log = join(temporaryFolder(), 'log.jsonl');
  const args = ['dist/cli.js', 'record', '--upstream', upstream.address, '--out', log];
  const child = spawn(process.execPath, args, { env: {}, stdio: ['ignore', 'pipe', 'inherit'] });
  const agent = new Agent({ keepAlive: true });
  onTestFinished(() => {
    agent.destroy();
    child.kill('SIGKILL');
  });
  const [address] = /http:\S+/.exec(await once(child.stdout, 'data'));

  /** Milliseconds to the first byte of the stream. A wrong answer has no time. */
  async function call(base) {
    const start = performance.now();
    const request = open(`${base}/v1/messages`, { body: BODY, agent, headers: { 'x-api-key': KEY } });
    const [response] = await once(request, 'response');
    await once(response, 'readable');
    const firstByte = performance.now() - start;
    expect(await text(response)).toBe(EVENT.repeat(events));
    return firstByte;
  }
  async function wholeLines() {
    let count = 0;
    for await (const line of createInterface(createReadStream(log))) {
      const { request, response } = JSON.parse(line);
      if (request.messages.length === TURNS && response === EVENT.repeat(events)) count++;
    }
    return count;
  }
  return {
    direct: () => call(upstream.address),
    recorded: () => call(address),
    wholeLines,
    megabytes: () => (Number(execFileSync('ps', ['-o', 'rss=', '-p', String(child.pid)])) * 1024) / 1e6,
  };
}

const ms = (value) => `${value.toFixed(1)} ms`;

test('the first byte of the answer to a 700 KB request', async () => {
  const CALLS = 300;
  const { direct, recorded, wholeLines } = await recorderBefore(3, 2);
  const times = { direct: [], recorded: [] };
  // They take turns, so that a slow moment of the machine slows both.
  for (let round = 0; round < CALLS; round++) {
    times.direct.push(await direct());
    times.recorded.push(await recorded());
  }
  expect(await wholeLines()).toBe(CALLS);
  const added = median(times.recorded) - median(times.direct);
  const slowest = (values) => values.toSorted((a, b) => a - b)[Math.floor(CALLS * 0.95)];
  print('Recorder', `load average ${loadavg()[0].toFixed(1)}`);
  print(
    `First byte, median of ${CALLS}: direct; recorded`,
    `${ms(median(times.direct))}; ${ms(median(times.recorded))}`,
  );
  print('  95th percentile', `${ms(slowest(times.direct))}; ${ms(slowest(times.recorded))}`);
  print('  added to the median', ms(added), 'at most 5 ms', added <= 5);
});

test('50 streams at once', async () => {
  const [STREAMS, ROUNDS] = [50, 30];
  const { direct, recorded, wholeLines, megabytes } = await recorderBefore(100, 10);
  const timeOfAll = async (call) => {
    const start = performance.now();
    await Promise.all(Array.from({ length: STREAMS }, call));
    return performance.now() - start;
  };
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    rounds.push({ direct: await timeOfAll(direct), recorded: await timeOfAll(recorded), megabytes: megabytes() });
  }
  const logged = await wholeLines();
  const all = (name) => rounds.map((round) => round[name]);
  const [middle, last] = [all('megabytes').slice(10, 20), all('megabytes').slice(20)].map((part) => Math.max(...part));
  print(`${STREAMS} streams at once: direct; recorded`, `${ms(median(all('direct')))}; ${ms(median(all('recorded')))}`);
  print(`  logged whole, in ${ROUNDS} rounds`, `${logged} of ${STREAMS * ROUNDS}`, 'all', logged === STREAMS * ROUNDS);
  print(
    '  most memory in rounds 11 to 20; 21 to 30',
    `${middle.toFixed(0)} MB; ${last.toFixed(0)} MB`,
    'within 10%',
    last <= 1.1 * middle,
  );
});
