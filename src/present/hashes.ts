import { hash } from 'node:crypto';
import { markedLength } from '../analysis/linking/overlap-index';
import type { Request } from '../analysis/model';
import type { Segment } from '../apis/terms';
import { commonLength } from '../prompt/block-list';
import type { OutlinedRequest } from '../providers/outlined-request';

/** Undefined where the log lacks some of the segment, unless its producer logged a digest of the whole. */
export function hashOf({ exchange, outline }: OutlinedRequest, segment: Segment): string | undefined {
  const digest = segment === 'messages' ? undefined : exchange.digests?.[segment];
  if (digest) return hash('md5', digest).slice(0, 8);
  return outline?.[segment].cut === false ? outline[segment].hash : undefined;
}

/** Messages that only grew have not changed. */
export function hasChanged(request: Request, segment: Segment): boolean {
  const { previous, outline } = request;
  if (
    request.break?.divergences.some(
      (divergence) => divergence.segment === segment && divergence.positions?.after.segment !== 'billing',
    )
  ) {
    return true;
  }
  const [before, after] = [previous && hashOf(previous, segment), hashOf(request, segment)];
  if (!before || !after || !outline || !previous?.outline) return false;
  if (segment !== 'messages') return before !== after && !previous.exchange.digests === !request.exchange.digests;
  return commonLength(previous.outline.messages, outline.messages) < markedLength(previous.outline);
}

/** Tells one request's prompt from another's at the same line, after the log has been replaced. */
export function stampOf({ outline }: OutlinedRequest): string {
  return outline ? outline.tools.hash + outline.system.hash + outline.messages.hash : '';
}
