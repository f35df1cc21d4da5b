// An agent with a clock in its prompt. It needs no package, so a test can copy it into a workspace and fix it there.
const address = process.env.ANTHROPIC_BASE_URL;
if (!address?.startsWith('http://127.0.0.1:')) throw new Error('This agent is for mocks only.');

const rules = 'Answer questions about the ferry timetable, and keep it short. '.repeat(150);
const messages = [];

for (let turn = 1; turn <= 3; turn++) {
  let system = rules;
  system = `Current time: 09:1${turn}\n${system}`;
  messages.push({ role: 'user', content: `When does ferry ${turn} leave?` });
  const body = { model: 'claude-sonnet-4-6', max_tokens: 64, system, messages, cache_control: { type: 'ephemeral' } };
  const response = await fetch(`${address}/v1/messages`, { method: 'POST', body: JSON.stringify(body) });
  const { content } = await response.json();
  messages.push({ role: 'assistant', content });
  console.log(content[0].text);
}
