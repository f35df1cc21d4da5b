import { vi } from 'vitest';

// A new parser sets tens of megabytes aside, which soon brings on a full garbage collection. The tests open thousands
// of small logs, so these share one parser, as the logs of an overview do.
vi.mock('../../src/log/record-file', async (original) => {
  const real = await original<typeof import('../../src/log/record-file')>();
  const { SharingParser } = await import('../../src/log/sharing-parser');
  let shared;
  const RecordFile = new Proxy(real.RecordFile, {
    construct: (Real, [path, parser = (shared ??= new SharingParser()), ...rest]) => new Real(path, parser, ...rest),
  });
  return { ...real, RecordFile };
});
