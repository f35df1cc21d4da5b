import { Chat, linesOf, logWithChange } from './chat';
import { PAUSED, transcript } from './overview';

const MARKER = ',"cache_control":{"type":"ephemeral"}';
const withoutUsage = ({ records }) => linesOf(records.map(({ timestamp, request }) => ({ timestamp, request })));

function repeat(times, step, chat) {
  for (let index = 0; index < times; index++) step(chat, index);
  return chat;
}

const growing = () => repeat(4, (chat) => chat.callTool(chat.prose.table(8000)).send(), new Chat().ask().send('miss'));

function oneOffCalls() {
  const [, manual] = new Chat().system;
  const call = (chat, index) =>
    Object.assign(chat, { messages: [], system: [`Job ${100 + index}\n${manual}`] })
      .ask()
      .send('miss');
  return repeat(5, call, new Chat()).log;
}

function neverCached() {
  const { records } = growing();
  for (const { response } of records) {
    const { cache_creation_input_tokens: written, cache_read_input_tokens: read } = response.usage;
    Object.assign(response.usage, {
      input_tokens: written + read,
      cache_creation_input_tokens: 0,
      cache_read_input_tokens: 0,
    });
  }
  return linesOf(records);
}

function fork() {
  const steps = [
    [0, 0, 20_000],
    [10, 0, 21_000],
  ];
  return transcript('fork', steps).replace('"type":"assistant"', '$&,"requestSessionId":"parent"');
}

function behindTools() {
  const change = ({ tools, system }) => {
    tools.pop();
    system[0] = 'You help a bus company.';
  };
  return Chat.warm().change(change).ask().send('miss').log;
}

function uncachedChange() {
  const chat = new Chat({ length: 200 }).change((one) => (one.tools = []));
  const turn = (one, index) =>
    one
      .change(({ system }) => (system[0] = `Ticket: ${index + 1}`))
      .ask()
      .send();
  return withoutUsage(repeat(2, turn, chat));
}

/**
 * A log for each kind of finding. `summary` picks the finding from a list. It opens either a diff with `marked` selected,
 * or an explanation that matches `explained`.
 */
export const FINDING_KINDS = [
  { name: 'break', log: logWithChange('id: 1', 'id: 2'), summary: /from 1 to 2/, marked: /^2$/ },
  { name: 'expiry', log: transcript('paused', PAUSED), summary: /after a pause/, explained: /after a pause/ },
  { name: 'hidden', log: behindTools(), summary: /changes between requests/, marked: /removed/ },
  { name: 'latent', log: uncachedChange(), summary: /Ticket/, marked: /^2$/ },
  { name: 'never-read', log: oneOffCalls(), summary: /shared text after it/, marked: /^\d$/ },
  {
    name: 'no-breakpoints',
    log: withoutUsage(growing()).replaceAll(MARKER, ''),
    summary: /breakpoint/,
    explained: /cache_control/,
  },
  {
    name: 'stalled-breakpoint',
    log: withoutUsage(growing()).replaceAll(`${MARKER}}]}]}}`, '}]}]}}'),
    summary: /breakpoint/,
    explained: /breakpoint/,
  },
  { name: 'never-cached', log: neverCached(), summary: /./, explained: /cache/ },
  { name: 'fork', log: fork(), summary: /is a fork/, explained: /fork/ },
];
