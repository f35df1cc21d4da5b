// With each API of LangChain: two turns of an agent with a tool, whole and streamed, and a structured answer.
import { ChatAnthropic } from '@langchain/anthropic';
import { ChatOpenAI } from '@langchain/openai';
import { anthropicPromptCachingMiddleware, createAgent, dynamicSystemPromptMiddleware, tool } from 'langchain';
import { lookUp, rulesFor, TRIP } from './sdk-agent-ferry.mjs';

const MODELS = {
  messages: new ChatAnthropic({ model: 'claude-sonnet-4-6' }),
  chat: new ChatOpenAI({ model: 'gpt-5.2' }),
  responses: new ChatOpenAI({ model: 'gpt-5.1', useResponsesApi: true }),
};

for (const [api, model] of Object.entries(MODELS)) {
  const caching = api === 'messages' ? [anthropicPromptCachingMiddleware({ minMessagesToCache: 1 })] : [];
  const agent = createAgent({
    model,
    tools: [tool(lookUp, { name: 'timetable', description: 'Finds a departure.', schema: TRIP })],
    middleware: [dynamicSystemPromptMiddleware(() => rulesFor(api)), ...caching],
  });
  let messages = [];
  // Asking for the messages as they grow makes the model stream.
  for (const streamMode of [['values'], ['values', 'messages']]) {
    const question = { role: 'user', content: `When does ${api} ferry ${messages.length} leave?` };
    for await (const [mode, state] of await agent.stream({ messages: [...messages, question] }, { streamMode }))
      if (mode === 'values') ({ messages } = state);
    console.log(messages.at(-1).text);
  }
  console.log(`Booked: ${JSON.stringify(await model.withStructuredOutput(TRIP).invoke(`Book ${api}.`))}`);
}
