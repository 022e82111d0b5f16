import { memorySource } from '../../src/base/bytes.ts';

/** Keeps checkpoints in memory, and notes the warnings. */
export function memoryCheckpointing(reconnect?) {
  const sources = [];
  const warnings = [];
  const store = {
    list: async () => sources,
    async write(produce) {
      const parts = [];
      await produce({ write: async (bytes) => void parts.push(Buffer.from(bytes)) });
      sources.unshift(memorySource('checkpoint', Buffer.concat(parts)));
    },
  };
  return { store, seconds: Infinity, reconnect, warnings, warn: (message) => warnings.push(message) };
}
