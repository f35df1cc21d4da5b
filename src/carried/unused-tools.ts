import type { Request } from '../analysis/model';
import { blocksOf } from '../prompt/block-list';

/** What a log with whole requests shows of its tools. */
export interface ToolUse {
  called: string[];
  /** Sent with every request that had tools, and not called. Each has the bytes of its definition. */
  unused: { name: string; size: number }[];
}

/** A call shows only in the prompt after it. So a log that shows no call, or hides part of a history, proves nothing. */
export function toolUseIn(requests: readonly Request[], called: ReadonlySet<string>): ToolUse {
  const isInDoubt = called.size === 0 || requests.some(({ outline }) => outline?.messages.cut);
  const seen = new Set<string>();
  let unused: ToolUse['unused'] | undefined;
  for (const { outline } of isInDoubt ? [] : requests) {
    if (!outline?.tools.length || seen.size === seen.add(outline.tools.hash).size) continue;
    const sizes = new Map(blocksOf(outline.tools).map(({ toolName, size }) => [toolName, size]));
    unused ??= [...sizes].flatMap(([name, size]) => (name === undefined ? [] : [{ name, size }]));
    unused = unused.filter(({ name }) => sizes.has(name));
  }
  return { called: [...called], unused: unused?.filter(({ name }) => !isCalled(name, called)) ?? [] };
}

/** A namespace of tools is defined as one, and a call names it before the tool. */
export function isCalled(name: string, called: ReadonlySet<string>): boolean {
  const namespace = `${name.replace(/__$/, '')}__`;
  return called.has(name) || [...called].some((one) => one.startsWith(namespace));
}
