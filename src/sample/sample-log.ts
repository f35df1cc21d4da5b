import { HOUR } from '../util/durations';
import { pushAll } from '../util/maps';
import { bodyOf, logLine, type Message, says, tool, toolbox, toolRound } from './agent';
import { Prose } from './prose';

const SEED = 468;
const START = Date.UTC(2026, 2, 2, 9, 13, 20);
const IDENTITY = 'You are Purser, the assistant of a small ferry company.\n\n';
const COMPACTED = '[compacted: tool output removed to free context]';
/** The tokens of the incident's tools and system prompt, and of its whole first request. */
const INCIDENT_TOKENS = { start: 36_654, whole: 176_706 };
const CHAT_HEADING = '## Where you are\n';

/** The log behind Open Sample Log. `media/sample-source` has the code that would have written it. */
export function sampleLog(): string {
  return logOfRun({ isFixed: false, start: START });
}

/** The same work on the next day, after its plan was followed. */
export function fixedSampleLog(): string {
  return logOfRun({ isFixed: true, start: START + 24 * HOUR });
}

const tokensOf = (value: unknown): number => Math.round(JSON.stringify(value).length / 3.6);

interface Run {
  isFixed: boolean;
  start: number;
}

function logOfRun(run: Run): string {
  const prose = new Prose(SEED);
  return incident(prose, run) + messageIds(prose, run);
}

/**
 * A turn that writes 468k tokens to the cache: a tool and the system prompt change, and then two old results are
 * compacted. When fixed, the tool stays, what varies goes with the message, and one deep trim replaces the two.
 */
function incident(prose: Prose, { isFixed, start }: Run): string {
  const others = toolbox(prose, 33);
  const toolsWith = (actions: string): typeof others => others.toSpliced(3, 0, tool('message', `Actions: ${actions}.`));
  const opening = `${prose.manual(16_086).slice(0, -CHAT_HEADING.length - 1)}\n`;
  // With this much, the text before the history has about the share of the prompt that the usage gives it.
  const rest = prose.manual(2000);
  const direct = { tools: toolsWith('delete, edit, react, send'), middle: '- Inline buttons work in this chat.\n\n' };
  const group = {
    tools: toolsWith('send, broadcast, react, pin'),
    middle: '## Group Chat\nSeveral people read this chat. Answer only when you are addressed.\n\n',
  };

  const messages = [says('user', 'Go through this week’s sailings with me.')];
  for (let round = 1; messages.length < 261; round++) {
    const isLong = round === 2 || round === 4;
    if (round % 9 === 0) messages.push(says('assistant', prose.sentence()), says('user', prose.question()));
    else pushAll(messages, toolRound(prose, prose.table(isLong ? 2600 : 300 + prose.below(600))));
  }

  const sizeOfHistory = (): number => JSON.stringify(messages).length;
  const tokensPerCharacter = (INCIDENT_TOKENS.whole - INCIDENT_TOKENS.start) / sizeOfHistory();
  let log = '';
  let cached = 0;
  const send = (second: number, chat: typeof direct, write: number, read: number): void => {
    const system = opening + (isFixed ? '' : CHAT_HEADING + chat.middle) + rest;
    const body = bodyOf('claude-sonnet-4-6', (isFixed ? group : chat).tools, [IDENTITY, system], messages);
    const tokens = INCIDENT_TOKENS.start + Math.round(sizeOfHistory() * tokensPerCharacter);
    // When fixed, a request reads all that is left of the one before it.
    if (isFixed && cached > 0) [write, read] = [tokens - cached, cached];
    cached = write + read;
    log += logLine(start + second * 1000, body, write, read, 60 + prose.below(90));
  };
  const callTool = (): void => pushAll(messages, toolRound(prose, prose.table(500)));
  const clear = (index: number): void => {
    messages[index] = { role: 'user', content: [{ ...messages[index]?.content[0], content: COMPACTED }] };
  };
  const clearHalf = (): void => {
    const half = sizeOfHistory() / 2;
    for (const [index, { content }] of messages.entries())
      if (content[0]?.type === 'tool_result' && sizeOfHistory() > half) clear(index);
    cached = INCIDENT_TOKENS.start;
  };

  send(0, direct, 1044, 175_662);
  const question = 'Why is the 14:10 to Eider Island overbooked?';
  const note = isFixed ? `\n\n${CHAT_HEADING}${group.middle}`.trimEnd() : '';
  messages.push(says('assistant', prose.sentence()), says('user', question + note));
  send(47, group, 178_577, 0);
  callTool();
  send(52, group, 1942, 178_577);
  callTool();
  send(58, group, 541, 180_519);
  callTool();
  if (isFixed) clearHalf();
  else clear(4);
  send(63, group, 142_537, INCIDENT_TOKENS.start);
  callTool();
  if (!isFixed) clear(8);
  send(71, group, 144_448, INCIDENT_TOKENS.start);
  return log;
}

/** Each new message puts its id in the middle of the system prompt. When fixed, the id goes with the message. */
function messageIds(prose: Prose, { isFixed, start }: Run): string {
  const tools = toolbox(prose, 12);
  const [opening, rest] = [prose.manual(5200), prose.manual(7400)];
  const asks = [
    'When is the last boat tonight?',
    'Does it take bicycles?',
    'Book two seats, please.',
    'Thanks! Send me the receipt.',
  ];
  const messages: Message[] = [];
  let log = '';
  let time = start + 27 * 60_000;
  let read = 0;

  asks.forEach((ask, turn) => {
    const facts = `## This message\n{\n  "channel": "web",\n  "message_id": ${12_847 + turn}\n}\n\n`;
    if (turn > 0 && !isFixed) read = tokensOf([tools, IDENTITY]);
    const send = (): void => {
      const body = bodyOf('claude-sonnet-4-5', tools, [IDENTITY, opening + (isFixed ? '' : facts) + rest], messages);
      log += logLine((time += 4000 + prose.below(20_000)), body, tokensOf(body) - read, read, 40 + prose.below(60));
      read = tokensOf(body);
    };
    messages.push(says('user', isFixed ? `${ask}\n\n${facts.trimEnd()}` : ask));
    send();
    if (turn % 2 === 0) {
      pushAll(messages, toolRound(prose, prose.table(700)));
      send();
    }
    messages.push(says('assistant', prose.sentence()));
  });
  return log;
}
