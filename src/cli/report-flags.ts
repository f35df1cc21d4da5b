/** These flags may come before the command's name, so they must be known before any command is loaded. */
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
