/** The parts of a prompt, in the order in which a cache reads them. */
export const SEGMENTS = ['tools', 'system', 'messages'] as const;
export type Segment = (typeof SEGMENTS)[number];

export type Ttl = '5m' | '1h';
