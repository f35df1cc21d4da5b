// An agent that knows nothing of Prefixbreak: `node mock-agent.mjs TURNS [TURN]`. From that turn on, its system prompt
// starts with another time, which breaks the cache once.
import Anthropic from '@anthropic-ai/sdk';

if (!process.env.ANTHROPIC_BASE_URL?.startsWith('http://127.0.0.1:')) throw new Error('This agent is for mocks only.');

const [turns, changesAt = Infinity] = process.argv.slice(2).map(Number);
const client = new Anthropic({ apiKey: 'made-up-key-for-a-mock' });
const rules = 'Answer questions about the ferry timetable, and keep it short. '.repeat(150);
const messages = [];

for (let turn = 1; turn <= turns; turn++) {
  const time = turn < changesAt ? '2026-06-01T08:00:00Z' : '2026-06-01T08:00:30Z';
  messages.push({ role: 'user', content: `When does ferry ${turn} leave?` });
  const { content } = await client.messages
    .stream({
      model: 'claude-sonnet-4-6',
      max_tokens: 64,
      system: `The time is ${time}. ${rules}`,
      messages,
      cache_control: { type: 'ephemeral' },
    })
    .finalMessage();
  messages.push({ role: 'assistant', content: content[0].text });
  console.log(content[0].text);
}
