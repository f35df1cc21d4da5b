import { getHeapSpaceStatistics, getHeapStatistics } from 'node:v8';
import { FileFault } from './faults';

// A process whose heap is full is ended with no message of ours. So a log is refused before that happens: by its number
// of requests, which can be told early, and failing that by the memory in use.

const HEAP_BYTES = getHeapStatistics().heap_size_limit;
/** What a usual request takes at the peak of a reading, with room for the garbage collector. */
const BYTES_PER_REQUEST = 4000;
/** Past this part of the heap, V8 does little but collect garbage, and soon gives up. */
const MAX_PART_OF_HEAP = 0.85;

function toOneDigit(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value));
  return Math.floor(value / unit) * unit;
}

/** In one log: 500,000 with a heap of 2 GB, and a million with 4 GB. */
export const MAX_REQUESTS = toOneDigit(HEAP_BYTES / BYTES_PER_REQUEST);
/** An overview keeps less than half as much of each request. */
export const MAX_REQUESTS_IN_OVERVIEW = 2 * MAX_REQUESTS;

/** Throws FileFault('out-of-memory') unless the heap has room to go on, and for so many more bytes. */
export function checkMemory(bytes = 0): void {
  const used = getHeapStatistics().used_heap_size + bytes;
  if (used < HEAP_BYTES / 4) return;
  // The limit includes three equal spaces for new objects, which can hold nothing for long. Two of them are listed.
  const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space')?.space_size ?? 0;
  if (used > (HEAP_BYTES - 1.5 * young) * MAX_PART_OF_HEAP) throw new FileFault('out-of-memory');
}
