export default {
  forbidden: [{ name: 'no-import-circles', severity: 'error', from: {}, to: { circular: true } }],
  options: {
    includeOnly: '^src/',
    // Imports of types count too: a reader has to follow them just the same.
    tsPreCompilationDeps: true,
  },
};
