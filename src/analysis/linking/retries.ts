import type { Outline, OutlinedRequest } from '../../providers/outlined-request';

/** Whether each request failed. A log without outcomes does not say, but the same prompt sent again within the turn does. */
export function failuresAmong(logged: readonly OutlinedRequest[]): boolean[] {
  const failures: boolean[] = [];
  const latestOfTurn = new Map<string, number>();
  logged.forEach(({ exchange: { turnId, conversationId, side, failed }, outline }, index) => {
    failures.push(failed === true);
    if (turnId === undefined || side) return;
    const key = `${conversationId} ${turnId}`;
    const latest = latestOfTurn.get(key);
    latestOfTurn.set(key, index);
    if (latest === undefined) return;
    const earlier = logged[latest] as OutlinedRequest;
    if (!earlier.exchange.usage && !earlier.exchange.partialUsage && repeats(outline, earlier.outline))
      failures[latest] = true;
  });
  return failures;
}

function repeats(a: Outline | undefined, b: Outline | undefined): boolean {
  return a !== undefined && a.messages.hash === b?.messages.hash && a.messageCount !== undefined;
}
