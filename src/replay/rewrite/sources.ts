import { LRUCache } from 'lru-cache';
import type { PromptSource, Request } from '../../analysis/model';
import { blockAt } from '../../prompt/block-list';
import type { Prompt, PromptBlock } from '../../prompt/prompt';
import type { Origin, WholeRequest } from '../draft';
import type { Source } from './piece';

const RECENT_PROMPTS = 4;
const RECENT_BLOCKS = { max: 20_000, maxSize: 64 * 1024 * 1024 };

/**
 * Reads the logged blocks that drafts point to. A history that is held as it was points into many requests, and the
 * next draft into the same ones. So the blocks are remembered, and only a few whole prompts.
 */
export class Sources {
  private readonly prompts = new LRUCache<Request, Prompt>({
    max: RECENT_PROMPTS,
    memoMethod: (request) => this.read(request),
  });
  private readonly blocks = new LRUCache<string, Source, Origin>({
    ...RECENT_BLOCKS,
    sizeCalculation: ({ raw }) => JSON.stringify(raw).length,
    memoMethod: (_key, _stale, { context }) => sourceIn(this.promptOf(context.request), context),
  });

  constructor(private readonly read: PromptSource) {}

  promptOf(request: Request): Prompt {
    return this.prompts.memo(request);
  }

  /** Where the request that is written has the same block in the same place, its own spelling wins. */
  at(origin: Origin, request: WholeRequest, prompt: Prompt): Source {
    const { segment, index } = origin;
    const keyIn = ({ outline }: WholeRequest): number | undefined => blockAt(outline[segment], index)?.key;
    if (origin.request === request || keyIn(origin.request) === keyIn(request))
      return sourceIn(prompt, { request, segment, index });
    return this.blocks.memo(`${origin.request.number} ${segment} ${index}`, { context: origin });
  }
}

function sourceIn(prompt: Prompt, { request, segment, index }: Origin): Source {
  return { ...(prompt.blocks(segment)[index] as PromptBlock), request };
}
