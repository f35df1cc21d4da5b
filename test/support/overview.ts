import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { linesOf } from './chat';
import { at } from './sessions';

/**
 * A Claude Code transcript with usage only. Each step is `[second, tokens read, tokens written]` and perhaps a model.
 * Steps with the same name and place in two transcripts are the same request.
 */
export function transcript(name, steps, { cwd = '/work/ferry', title = `About ${name}`, ...fields } = {}) {
  const common = { sessionId: name, cwd, ...fields };
  return linesOf(
    steps.flatMap(([second, read, written, model = 'claude-sonnet-4-6'], index) => {
      const usage = {
        input_tokens: 0,
        cache_read_input_tokens: read,
        cache_creation_input_tokens: written,
        output_tokens: 0,
      };
      const row = (type, uuid, parentUuid, message) => ({
        ...common,
        type,
        uuid,
        parentUuid,
        timestamp: at(second),
        message,
      });
      return [
        row('user', `u${index}`, index > 0 ? `a${index - 1}` : null, { role: 'user', content: title }),
        row('assistant', `a${index}`, `u${index}`, {
          id: `msg_${name}_${index}`,
          role: 'assistant',
          model,
          content: [],
          usage,
        }),
      ];
    }),
  );
}

/** At $3.75 a million written and $0.30 read, these cost $0.405, and with the pause $0.78, of which it loses $0.345. */
export const HEALTHY = [
  [0, 0, 100_000],
  [10, 100_000, 0],
];
export const PAUSED = [...HEALTHY, [1000, 0, 100_000]];

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content as string);
  }
  return folder;
}
