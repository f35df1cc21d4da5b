import { isObject, type JsonObject, tryParse } from '../util/json';
import { fileFaultOf } from './faults';
import { kindOf } from './file-kind';
import { LogBytes } from './log-bytes';
import type { Span } from './record-source';
import { NEWLINE } from './scan';
import { MAX_ZSTD_BLOCK_BYTES, unzstd } from './zstd';

/**
 * The whole records in a range of a file's bytes, for a look that must not read all of it. Their offsets stand in for
 * line numbers, which only have to be in order. A file that cannot be read has none.
 */
export function* recordsInRange(
  path: string,
  offset: number,
  length: number,
): Generator<{ record: JsonObject; span: Span }> {
  const bytes = bytesOf(path, offset, length);
  for (let from = 0; from < bytes.length;) {
    const newline = bytes.indexOf(NEWLINE, from);
    const end = newline < 0 ? bytes.length : newline;
    const record = tryParse(bytes.toString('utf8', from, end).trim());
    if (isObject(record)) yield { record, span: { line: offset + from + 1, start: offset + from, length: end - from } };
    from = end + 1;
  }
}

/** Of a zstd file, only the start can be had. */
export function bytesOf(path: string, offset: number, length: number): Buffer {
  const file = new LogBytes(path);
  try {
    // Throws for a pipe, on which a read would block.
    const { size } = file.stat();
    const read = (most: number): Buffer => file.read(offset, Math.max(0, Math.min(most, size - offset)));
    const bytes = read(length);
    // A block unpacks only whole, and the last one that is needed may end past the range.
    return offset === 0 && kindOf(bytes) === 'zstd' ? unzstd(read(length + MAX_ZSTD_BLOCK_BYTES), length).text : bytes;
  } catch (error) {
    if (fileFaultOf(error)) return Buffer.alloc(0);
    throw error;
  }
}
