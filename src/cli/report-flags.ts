/** Apart from the command, since they may come before any command's name. */
export const REPORT_FLAGS = {
  json: { type: 'boolean' },
  markdown: { type: 'boolean' },
  excerpts: { type: 'boolean' },
  prices: { type: 'string' },
  'fail-on-break': { type: 'boolean' },
  'max-wasted': { type: 'string' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean' },
} as const;
