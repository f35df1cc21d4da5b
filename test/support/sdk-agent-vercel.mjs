// With each API of the Vercel AI SDK: two turns of a tool loop, whole and streamed, and a structured answer.
import { anthropic } from '@ai-sdk/anthropic';
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { openai } from '@ai-sdk/openai';
import { generateText, Output, stepCountIs, streamText, tool } from 'ai';
import { lookUp, rulesFor, TRIP } from './sdk-agent-ferry.mjs';

const MODELS = {
  messages: anthropic('claude-sonnet-4-6'),
  chat: openai.chat('gpt-5.2'),
  responses: openai('gpt-5.1'),
  // This one reads no variable.
  gemini: createGoogleGenerativeAI({ baseURL: `${process.env.GOOGLE_GEMINI_BASE_URL}/v1beta` })('gemini-2.5-flash'),
};

for (const [api, model] of Object.entries(MODELS)) {
  const messages = [];
  for (const ask of [generateText, streamText]) {
    messages.push({ role: 'user', content: `When does ${api} ferry ${messages.length} leave?` });
    const result = await ask({
      model,
      messages,
      tools: { timetable: tool({ inputSchema: TRIP, execute: lookUp }) },
      prepareStep: () => ({ system: rulesFor(api) }),
      stopWhen: stepCountIs(5),
      // Tool streaming would add a field to the tools of the streamed turn alone.
      providerOptions: { anthropic: { cacheControl: { type: 'ephemeral' }, toolStreaming: false } },
    });
    console.log(await result.text);
    messages.push(...(await result.response).messages);
  }
  const { output } = await generateText({ model, prompt: `Book ${api}.`, output: Output.object({ schema: TRIP }) });
  console.log(`Booked: ${JSON.stringify(output)}`);
}
