import { brotliDecompressSync, gunzipSync, inflateSync } from 'node:zlib';
import { LineFault, MAX_LINE_BYTES } from '../log/faults';
import { kindOf } from '../log/file-kind';
import { unzstd } from '../log/zstd';
import { isUtf8 } from 'node:buffer';

const LIMIT = { maxOutputLength: MAX_LINE_BYTES };

/** Recorders keep the header also where they have unpacked the body, so the bytes decide. */
function unpacked(bytes: Buffer, encoding: string | undefined): Buffer {
  const kind = kindOf(bytes);
  if (kind === 'gzip') return gunzipSync(bytes, LIMIT);
  if (kind === 'zstd') return unzstd(bytes, MAX_LINE_BYTES).text;
  if (isUtf8(bytes)) return bytes;
  return encoding === 'br'
    ? brotliDecompressSync(bytes, LIMIT)
    : encoding === 'deflate'
      ? inflateSync(bytes, LIMIT)
      : bytes;
}

/** A body as it was on the wire, as text. Bedrock's binary stream, which starts with a 0, is read from base64. */
export function textOfBody(bytes: Buffer, encoding: string | undefined): string {
  try {
    const body = unpacked(bytes, encoding);
    return body.toString(body[0] === 0 ? 'base64' : 'utf8');
  } catch {
    throw new LineFault('damaged-body');
  }
}
