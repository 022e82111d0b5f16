// As much of a browser as the page's stores and its worker need, in memory. Import it before them.
import 'fake-indexeddb/auto';
import { vi } from 'vitest';
import { range } from '../../../src/base/lists.ts';
import { Random } from '../../../src/base/random.ts';

/** A file whose bytes can be had at once, as `FileReaderSync` has them. */
export class MemoryFile extends File {
  webkitRelativePath = '';

  constructor(bytes, name = '') {
    super([bytes], name);
    this.content = new Uint8Array(bytes);
  }

  slice(start, end) {
    return new MemoryFile(this.content.subarray(start, end));
  }
}

function privateFile(folder, name) {
  let content = Buffer.alloc(0);
  const access = {
    write(bytes) {
      content = Buffer.concat([content, bytes]);
      return bytes.length;
    },
    read: (into, { at }) => content.copy(into, 0, at),
    flush() {},
    close() {},
  };
  return {
    name,
    createSyncAccessHandle: async () => access,
    getFile: async () => new MemoryFile(content, name),
    async move(to, newName) {
      folder.entries.delete(name);
      to.entries.set((name = newName), this);
    },
  };
}

function privateFolder() {
  const entries = new Map();
  const entry = (name, make) => entries.get(name) ?? entries.set(name, make()).get(name);
  const folder = {
    entries,
    keys: () => [...entries.keys()],
    removeEntry: async (name) => entries.delete(name),
    getDirectoryHandle: async (name) => entry(name, privateFolder),
    getFileHandle: async (name) => entry(name, () => privateFile(folder, name)),
  };
  return folder;
}

function webStorage() {
  const items = new Map();
  return {
    getItem: (key) => items.get(key) ?? null,
    setItem: (key, value) => items.set(key, value),
    clear: () => items.clear(),
  };
}

/** In the demo's place: a few frames of three classes. */
function tinyDemo() {
  const random = new Random(1, 'demo');
  const files = {
    'phones.txt': 'a 0\nb 1\nc 2\n',
    'cmvn.txt': `[\n${'0 '.repeat(13)}1\n${'1 '.repeat(13)}0 ]\n`,
  };
  for (const set of ['train', 'cv']) {
    const labels = range(2).map(() => range(12).map((frame) => frame % 3));
    const frame = (label) =>
      range(13)
        .map((column) => Number(column === label) + random.below(100) / 100)
        .join(' ');
    files[`${set}/feats.ark`] = labels
      .map((row, i) => `${set}${i} [\n${row.map(frame).join('\n')} ]\n`)
      .join('');
    files[`${set}/phones.ark`] = labels.map((row, i) => `${set}${i} ${row.join(' ')}\n`).join('');
  }
  return files;
}

const root = privateFolder();
export const demo = tinyDemo();

Object.entries({
  crossOriginIsolated: false,
  navigator: {
    storage: { getDirectory: async () => root },
    locks: { request: async (_, ...rest) => rest.at(-1)({}) },
  },
  location: { hash: '' },
  addEventListener() {},
  confirm: () => true,
  localStorage: webStorage(),
  sessionStorage: webStorage(),
  fetch: async (url) => new Response(demo[url.pathname.replace('/demo/', '')]),
  FileReaderSync: class {
    readAsArrayBuffer = (file) => file.content.slice().buffer;
  },
}).forEach(([name, value]) => vi.stubGlobal(name, value));

export function clearStorage() {
  root.entries.clear();
  localStorage.clear();
  sessionStorage.clear();
}
