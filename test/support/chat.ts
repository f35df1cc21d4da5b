import { bodyOf, says, toolbox, toolRound } from '../../src/sample/agent';
import { Prose } from '../../src/sample/prose';

export const START = Date.UTC(2026, 5, 1, 8);

/** A `length` for tests that send many prompts: with the tools, it is a little over the minimum that is cached. */
export const JUST_CACHED = 2400;

const tokensIn = (json) => Math.round(json.length / 3.5);
export const tokensOf = (body) => tokensIn(JSON.stringify(body));

/** An agent whose prompt a test can change between requests. What it sends piles up in `records`, as a plain log. */
export class Chat {
  model = 'claude-sonnet-4-6';
  settings = {};
  messages = [];
  cached = 0;

  constructor({ seed = 1, records = [], length = 6000 } = {}) {
    this.prose = new Prose(seed);
    this.records = records;
    this.tools = toolbox(this.prose, 4);
    this.system = ['You help a ferry company.', this.prose.manual(length)];
  }

  ask(text = this.prose.question()) {
    if (this.messages.length > 0)
      this.messages.push(says('assistant', `${this.prose.sentence()} ${this.prose.id('')}`));
    this.messages.push(says('user', text));
    return this;
  }

  callTool(result = this.prose.table(400)) {
    this.messages.push(...toolRound(this.prose, result));
    return this;
  }

  change(edit) {
    edit(this);
    return this;
  }

  /** `cache` is 'hit', 'miss', the tokens read, or 'unlogged'. `edit` may change the record before it is logged. */
  send(cache = 'hit', { after = 10, edit = undefined } = {}) {
    const json = JSON.stringify({ ...bodyOf(this.model, this.tools, this.system, this.messages), ...this.settings });
    const request = JSON.parse(json);
    const read = { hit: this.cached, miss: 0 }[cache] ?? cache;
    const total = Math.max(tokensIn(json), Number(read) || 0);
    const usage = {
      input_tokens: 3,
      cache_creation_input_tokens: total - read,
      cache_read_input_tokens: read,
      output_tokens: 50,
    };
    const time = (this.records.length > 0 ? Date.parse(this.records.at(-1).timestamp) : START) + after * 1000;
    const record = {
      timestamp: new Date(time).toISOString(),
      request,
      response: cache === 'unlogged' ? undefined : { usage },
    };
    edit?.(record);
    this.records.push(record);
    this.cached = total;
    return this;
  }

  /** Two requests of a healthy first turn. */
  static warm(options = {}) {
    return new Chat(options).ask().send('miss').callTool().send();
  }

  get log() {
    return linesOf(this.records);
  }
}

export function linesOf(records) {
  return records.map((record) => `${JSON.stringify(record)}\n`).join('');
}

/** A log of two requests, whose system prompts end in these two texts. */
export function logWithChange(before, after) {
  const chat = new Chat();
  const [start] = chat.system.splice(1);
  return chat
    .change(({ system }) => (system[1] = start + before))
    .ask()
    .send('miss')
    .change(({ system }) => (system[1] = start + after))
    .ask()
    .send('miss').log;
}

/** Each call reads its system prompt, and writes the same long document with another question after it. */
export function twoCallsOnOneDocument(secondsApart = 10) {
  const [, document] = new Chat({ seed: 2, length: 40_000 }).system;
  const chat = new Chat();
  for (const question of ['Which pier?', 'What fare?']) {
    chat.messages = [];
    chat.ask(`${document}\n${question}`).send(2000, { after: secondsApart });
  }
  return chat;
}
