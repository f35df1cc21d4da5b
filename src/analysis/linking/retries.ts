import type { Outline, OutlinedRequest } from '../../providers/outlined-request';

/** Whether each request failed. One with no usage is taken to have failed if its turn sends the same messages again. */
export function failuresAmong(outlined: readonly OutlinedRequest[]): boolean[] {
  const failures: boolean[] = [];
  const latestOfTurn = new Map<string, number>();
  outlined.forEach(({ exchange: { turnId, conversationId, side, failed }, outline }, index) => {
    failures.push(failed === true);
    if (turnId === undefined || side) return;
    const key = `${conversationId} ${turnId}`;
    const latest = latestOfTurn.get(key);
    latestOfTurn.set(key, index);
    if (latest === undefined) return;
    const earlier = outlined[latest] as OutlinedRequest;
    if (!earlier.exchange.usage && !earlier.exchange.partialUsage && hasSameMessages(outline, earlier.outline))
      failures[latest] = true;
  });
  return failures;
}

function hasSameMessages(a: Outline | undefined, b: Outline | undefined): boolean {
  return a !== undefined && a.messages.hash === b?.messages.hash && a.messageCount !== undefined;
}
