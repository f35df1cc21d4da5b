import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { fileFaultOf } from '../../src/log/faults';
import { Chat, linesOf } from '../support/chat';
import { reportAt, reportOn, saved, temporaryFolder } from '../support/logs';

const { log, records } = Chat.warm();

test.each([
  ['empty', '', /is empty\. Check that logging is on/],
  ['blank', '\ufeff\r\n\n', /is empty/],
  ['gzip', gzipSync(log), /gzip\. Unpack it/],
  ['UTF-16', Buffer.from(`\ufeff${log}`, 'utf16le'), /UTF-16\. Save it as UTF-8/],
  ['big-endian UTF-16 with no mark', Buffer.from(log, 'utf16le').swap16(), /UTF-16/],
  ['pretty-printed', `\ufeff${JSON.stringify(records[0], null, 2).replaceAll('\n', '\r\n')}`, /pretty-printed.*jq -c/],
  ['one array', JSON.stringify(records), /one JSON array.*jq -c/],
  ['a pretty array', JSON.stringify(records, null, 2), /one JSON array/],
  ['other records', linesOf([{ level: 'info' }]), /no request body.*Expected one JSON object a line/],
  ['text', 'starting up\n', /not a JSON object.*Expected/],
  ['OpenAI Responses', linesOf([{ request: { model: 'gpt-5', input: [] } }]), /OpenAI Responses, which/],
  ['Gemini', linesOf([{ contents: [{ parts: [{ text: 'Hi' }] }] }]), /Gemini, which/],
  [
    'Bedrock Converse',
    linesOf([{ messages: [{ role: 'user', content: [{ text: 'Hi' }] }] }]),
    /Bedrock Converse, which/,
  ],
])('a file that is %s gets a message that says so', (_, content, message) => {
  expect(() => reportOn(content)).toThrow(message);
});

test('a folder, a missing file and a closed one are named', () => {
  expect(() => reportAt(temporaryFolder())).toThrow('This is a folder');
  expect(() => reportAt(join(temporaryFolder(), 'gone.jsonl'))).toThrow('does not exist');
  // The superuser can read any file, so the system's refusal cannot be staged everywhere.
  expect(fileFaultOf({ code: 'EACCES' })).toBe('forbidden');
});

test('the name of a file does not matter', () => {
  expect(reportAt(saved(log, '日志 #1 [a] 100%/LOG.NDJSON'))).toEqual(reportOn(log));
});

test.each(['[INFO] starting up', '[]', '{\n"starting": "up"', '[{"event": "start"}] ready'])(
  'a log that starts with %j is still read',
  (banner) => {
    expect(reportOn(`${banner}\n${log}`).totals).toMatchObject({ requests: 2, problems: banner.split('\n').length });
  },
);

test('a flood of bad lines is counted, and its start listed', () => {
  const report = reportOn('noise\n'.repeat(5000) + log);
  expect(report.problems).toHaveLength(100);
  expect(report.totals).toMatchObject({ requests: 2, problems: 5000 });
});
