// What the agents of both frameworks share. With TOOL_CHANGES_PROMPT set, a tool's run changes the system prompt.
import { z } from 'zod';

const { fetch } = globalThis;
globalThis.fetch = (target, options) => {
  if (new URL(target.url ?? target).hostname === '127.0.0.1') return fetch(target, options);
  // An error would only make the framework try again.
  console.error('This agent is for mocks only.');
  process.exit(3);
};

export const TRIP = z.object({
  ferry: z.string(),
  day: z.iso.date(),
  seats: z.number().int().positive(),
  deck: z.enum(['upper', 'lower']),
  stops: z.array(z.object({ port: z.string() })).min(1),
});

let lookups = 0;

export function lookUp() {
  console.log('The tool ran.');
  lookups++;
  return 'At nine.';
}

export function rulesFor(api) {
  const rules = `Answer questions about the ${api} ferry, and keep it short. `.repeat(300);
  return process.env.TOOL_CHANGES_PROMPT ? `Lookups so far: ${lookups}\n${rules}` : rules;
}
