/** The parts of a prompt, in the order in which a cache reads them. */
export const SEGMENTS = ['tools', 'system', 'messages'] as const;
export type Segment = (typeof SEGMENTS)[number];

/** The lifetime that a breakpoint asks for. */
export type Ttl = '5m' | '1h' | '12h';

/** Stands for a breakpoint that asks for none, and so gets its host's usual lifetime, however long that is. */
export const USUAL_TTL: Ttl = '5m';
