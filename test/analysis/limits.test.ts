// The thresholds and exceptions of the analysis, each tried from both sides.

import { expect, test } from 'vitest';
import { Agent, ALL } from '../support/apis';
import { Chat, linesOf } from '../support/chat';
import { readingAt, reportOn, saved, verdictsOf } from '../support/logs';
import { codex, readingOf } from '../support/sessions';

const lastBreakOf = ({ records }) => readingOf(records).requests.at(-1).break;
const causesOf = ({ log }) => reportOn(log).findings.map(({ cause }) => cause);
const manual = (seed, length) => new Chat({ seed, length }).system[1];

test('a miss at the very end of the lifetime is not an expiry', () => {
  const causeAfter = (after) => lastBreakOf(Chat.warm().ask().send('miss', { after })).cause;
  expect([causeAfter(300), causeAfter(301)]).toEqual(['unexplained', 'expired']);
});

test('a pause with a lost row in it is not an expiry, since that row may have been a request', () => {
  const causeWith = (lostRow) => {
    const before = linesOf([codex.header(), ...codex.turn(1, 1, 'Boats?'), ...codex.reply(2, 20_000, 10_000)]);
    const after = linesOf([...codex.turn(2, 5000, 'Piers?'), ...codex.reply(5001, 21_000, 0)]);
    return readingAt(saved(before + lostRow + after)).requests[1].break.cause;
  };
  expect([causeWith(''), causeWith('{"cut\n')]).toEqual(['expired', 'not-visible']);
});

test('a late read of only the tools and the system prompt is an expiry, even if they are nearly all of the entry', () => {
  const chat = Chat.warm({ length: 60_000 });
  const read = chat.cached - 350;
  expect(read / chat.cached).toBeGreaterThan(0.95);
  expect(lastBreakOf(chat.ask().send(read, { after: 900 })).cause).toBe('expired');
});

test('a late hit shows that entries last only if it read nearly all, and not merely within the slack', () => {
  const causeAfterLateHit = (short) =>
    lastBreakOf(Agent.warm('Chat').ask().send(short, { after: 2400 }).ask().send(ALL, { after: 2400 })).cause;
  expect([causeAfterLateHit(100), causeAfterLateHit(2000)]).toEqual(['unexplained', 'expired']);
});

test('another host is blamed only for a miss that usage shows', () => {
  const verdictWith = (usage) => {
    const records = ['east', 'west'].map((host, index) => ({
      url: `https://${host}.test/v1/responses`,
      request: { model: 'gpt-5.5', previous_response_id: `resp_${index}`, input: 'And then?' },
      response: { id: `resp_${index + 1}`, output: [], usage: usage?.(index) },
    }));
    return reportOn(linesOf(records)).requests[1].break?.cause;
  };
  const missing = (index) => ({ input_tokens: 9000, input_tokens_details: { cached_tokens: index ? 0 : 8000 } });
  expect([verdictWith(missing), verdictWith(undefined)]).toEqual(['route-changed', undefined]);
});

test('a hit clears the billing block of blame only on a cache with no slack', () => {
  const causeOn = (model) => {
    const chat = new Chat().change((one) => Object.assign(one, { model, system: ['', ...one.system] }));
    ['miss', 'hit', 'miss'].forEach((cache, index) => {
      chat.system[0] = `x-anthropic-billing-header: cch=${index};`;
      chat.ask().send(cache);
    });
    return lastBreakOf(chat).cause;
  };
  expect([causeOn('claude-sonnet-4-6'), causeOn('deepseek-v4-flash')]).toEqual(['unexplained', 'volatile-value']);
});

test('a new system prompt is taken for a summary request only if nearly all tools go with it', () => {
  const stageKeeping = (tools) => {
    const chat = Chat.warm().change((one) => [one.tools.splice(tools), (one.system[0] = 'Be brief.')]);
    return lastBreakOf(chat.ask().send('miss')).compactionStage;
  };
  expect([stageKeeping(0), stageKeeping(1)]).toEqual(['summary-request', undefined]);
});

test('calls that mark their shared start and never read it are reported, however long their own text is', () => {
  const causesWith = (ownLength) => {
    const chat = new Chat();
    for (const seed of [2, 3, 4, 5, 6]) {
      chat.messages = [];
      chat.ask(manual(seed, ownLength)).send('miss');
    }
    return causesOf(chat);
  };
  expect([causesWith(5000), causesWith(12_000)]).toEqual([['never-cached'], ['never-cached']]);
});

test('where any shared start can be read, lone requests that miss a stable prefix are not at fault', () => {
  const agent = new Agent('Chat');
  [ALL, 200, ALL, ALL, ALL, ALL].forEach((short, index) => {
    agent.history = [];
    agent.ask(`Is pier ${'ABCDEF'[index]} open?`).send(short);
  });
  expect(reportOn(agent.log)).toMatchObject({
    health: 'losing',
    items: [{ status: 'not-yours', lines: [3, 4, 5, 6] }],
  });
});

test('what missing breakpoints would save is net of the write that a read would have needed', () => {
  const log = linesOf(Chat.warm().records.map(({ request }) => ({ request })));
  const [{ cause, lostTokens, wasted, saving }] = reportOn(
    log.replaceAll(',"cache_control":{"type":"ephemeral"}', ''),
  ).findings;
  const [input, read, write] = [3, 0.3, 3.75];
  expect(cause).toBe('no-breakpoints');
  expect(wasted).toBeCloseTo((lostTokens * (input - read)) / 1e6, 9);
  expect(saving).toBeCloseTo((lostTokens * (input - read - (write - input))) / 1e6, 3);
});

test('a minor finding comes last, even after one that has lost nothing yet', () => {
  const chat = Chat.warm();
  chat.ask().send(chat.cached - 100);
  const short = new Chat({ seed: 2, length: 200, records: chat.records }).ask('Piers?').send('unlogged');
  short.model = 'claude-opus-4-6';
  short.ask().send('unlogged');
  expect(reportOn(chat.log)).toMatchObject({
    summary: expect.stringMatching(/^Will lose money/),
    findings: [
      { kind: 'latent', wasted: 0 },
      { cause: 'unexplained', minor: true },
    ],
  });
});

test('a Gemini request that names a cache made ahead of time has no break, but a long history that it pays for again is seen', () => {
  const agent = Agent.warm('Gemini').callTool('x'.repeat(200_000)).send().ask().send().ask().send();
  const { systemInstruction, tools } = agent.records[0].request;
  const made = {
    url: '/v1beta/cachedContents',
    request: { systemInstruction, tools },
    response: { name: 'cachedContents/abc' },
  };
  const naming = agent.records.map(({ request: { contents }, response: { usageMetadata }, ...rest }) => ({
    ...rest,
    request: { contents, cachedContent: 'cachedContents/abc' },
    response: { usageMetadata: { ...usageMetadata, cachedContentTokenCount: 8500 } },
  }));
  const report = reportOn(linesOf([made, ...naming]));
  expect(verdictsOf(report)).toEqual(['first', 'hit', 'hit', 'hit', 'hit']);
  expect(report.totals.shareRead).toBeLessThan(0.25);
  expect(report).toMatchObject({ health: 'losing', items: [{ status: 'unknown', lines: [5, 6] }] });
  expect(report.items[0].lostTokens / (2 * 58_000)).toBeCloseTo(1, 1);
  expect(reportOn(linesOf([made, ...naming.slice(0, 2)])).health).toBe('healthy');
});
