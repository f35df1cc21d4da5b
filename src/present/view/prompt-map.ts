import { t } from '@vscode/l10n';
import type { Divergence, Request } from '../../analysis/model';
import { cachedLength, sizeBetween, startOf } from '../../analysis/prefix';
import { SEGMENTS } from '../../apis/terms';
import { blockAt } from '../../prompt/block-list';
import type { Prompt } from '../../prompt/prompt';
import { segmentsUnder } from '../../providers/cache-rules';
import type { Outline } from '../../providers/outlined-request';
import { roughCount } from '../figures';
import { placeOf } from '../words/divergences';
import { rowId } from './row-id';

/** From 0 to 1 along the prompt. */
export interface MapRange {
  from: number;
  to: number;
  label: string;
}

/** The picture of one prompt: its segments to scale, what was read and written, and where it differs. */
export interface PromptMap {
  segments: MapRange[];
  usage: (MapRange & { kind: 'read' | 'written' | 'uncached' })[];
  breakpoints: { at: number; label: string }[];
  divergences: { at: number; label: string; row: string }[];
}

export function promptMapOf(request: Request, outline: Outline, prompt: Prompt): PromptMap {
  const parts = SEGMENTS.flatMap((segment) => prompt.blocks(segment));
  const tokensUpTo = bytesToTokens(request, outline);
  const total = tokensUpTo(outline.size) || 1;
  const tokensBefore = (block: number, bytesIn = 0): number => tokensUpTo(sizeBetween(outline, 0, block) + bytesIn);

  const tokensAt = ({ positions, blocksBefore }: Divergence): number => {
    const { segment, block = 0, index = 0 } = positions?.after ?? {};
    if (segment !== 'tools' && segment !== 'system' && segment !== 'messages') return tokensBefore(blocksBefore);
    return tokensBefore(
      startOf(outline, segment) + block,
      Math.min(Math.max(0, index), blockAt(outline[segment], block)?.size ?? 0),
    );
  };

  return {
    segments: segmentsUnder(outline)
      .filter((segment) => outline[segment].length > 0)
      .map((segment) => {
        const [from, to] = [
          tokensBefore(startOf(outline, segment)),
          tokensBefore(startOf(outline, segment) + outline[segment].length),
        ];
        return { from: from / total, to: to / total, label: `${segment} ${roughCount(to - from, true)}` };
      }),
    usage: usageRanges(request),
    breakpoints: (request.rules.honoursBreakpoints ? outline.breakpoints : []).map(({ end, ttl }) => ({
      at: tokensBefore(end) / total,
      label: `${t('Breakpoint')} ${ttl ?? ''} · ${parts[end - 1]?.path ?? ''}`,
    })),
    divergences: (request.break?.divergences ?? []).map((divergence, index) => ({
      at: tokensAt(divergence) / total,
      label: placeOf(divergence),
      row: rowId(request.line, index),
    })),
  };
}

/**
 * Converts a position in the prompt from bytes to tokens. The end of the cache read is known in both units, so the
 * parts before and after it are scaled separately, and the picture shows the read ending exactly on its breakpoint.
 */
function bytesToTokens(
  { usage, blocksRead = 0, tokensPerByte, rules }: Request,
  outline: Outline,
): (bytes: number) => number {
  const total = outline.size * tokensPerByte;
  const readBytes = sizeBetween(outline, 0, Math.min(blocksRead, rules.storesUnasked ? 0 : cachedLength(outline)));
  const read = usage && !usage.passes ? usage.cacheRead : 0;
  if (readBytes === 0 || read === 0 || read >= total || readBytes >= outline.size)
    return (bytes) => bytes * tokensPerByte;
  return (bytes) =>
    bytes <= readBytes
      ? (read * bytes) / readBytes
      : read + ((total - read) * (bytes - readBytes)) / (outline.size - readBytes);
}

function usageRanges({ usage }: Request): PromptMap['usage'] {
  if (!usage) return [];
  const { cacheRead, cacheWrite, input } = typeof usage.passes === 'object' ? usage.passes.first : usage;
  const total = cacheRead + cacheWrite + input;
  const figure = (tokens: number): string => roughCount(tokens, usage.source === 'estimated');
  const ranges: PromptMap['usage'] = [
    { kind: 'read', from: 0, to: cacheRead / total, label: t('{0} read', figure(cacheRead)) },
    { kind: 'written', from: cacheRead / total, to: 1 - input / total, label: t('{0} written', figure(cacheWrite)) },
    { kind: 'uncached', from: 1 - input / total, to: 1, label: t('{0} uncached', figure(input)) },
  ];
  return ranges.filter((_, index) => [cacheRead, cacheWrite, input][index] !== 0);
}
