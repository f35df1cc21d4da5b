import { unescape } from 'node:querystring';
import { readableEncodings } from './body-copy';

export type Header = [name: string, value: string];

/** These describe one connection, not the message, so each side has its own. */
const CONNECTION_HEADERS = [
  'connection',
  'expect',
  'host',
  'keep-alive',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
];

export function valuesOf(headers: readonly Header[], wanted: string): string[] {
  return headers.filter(([name]) => name.toLowerCase() === wanted).map(([, value]) => value);
}

/** The headers to pass on, from a flat list of names and values. Case, order and repeats are kept. */
export function messageHeaders(raw: readonly string[]): Header[] {
  const headers = raw.flatMap((name, index): Header[] => (index % 2 === 0 ? [[name, raw[index + 1] ?? '']] : []));
  const listed = valuesOf(headers, 'connection').flatMap((value) => value.toLowerCase().split(/\s*,\s*/));
  const dropped = new Set([...CONNECTION_HEADERS, ...listed]);
  return headers.filter(([name]) => !dropped.has(name.toLowerCase()));
}

export function upstreamHeaders(raw: readonly string[], { username, password }: URL): Header[] {
  const headers = messageHeaders(raw).map(([name, value]): Header => [
    name,
    name.toLowerCase() === 'accept-encoding' ? readableEncodings(value) : value,
  ]);
  // The client would have made this header from the address, which it no longer sees.
  if ((username || password) && valuesOf(headers, 'authorization').length === 0) {
    headers.push(['authorization', `Basic ${Buffer.from(unescape(`${username}:${password}`)).toString('base64')}`]);
  }
  return headers;
}
