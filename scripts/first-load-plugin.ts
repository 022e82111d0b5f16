// Vite bundles a worker apart, so the page and its worker would each fetch zod and every schema. Here they are built
// together, and the first load is three files: the page's own, the worker's own, and what they share.
import { join } from 'node:path';
import { normalizePath, type Plugin, type Rolldown } from 'vite';

const [PAGE, WORKER] = ['ui/main.tsx', 'worker/main.ts'].map((path) =>
  normalizePath(join(import.meta.dirname, '../src', path)),
);
const WORKER_URL = '\0worker-url';

export function firstLoad(): Plugin {
  return {
    name: 'first-load',
    enforce: 'pre',
    apply: (_, { command, isSsrBuild }) => command === 'build' && !isSsrBuild,
    config: () => ({
      // React Flow brings a stand-in, for older Reacts, of what ours has.
      resolve: { alias: { 'react-compiler-runtime': 'react/compiler-runtime' } },
      build: {
        // Preloading works through the document, which a worker lacks.
        modulePreload: false,
        cssCodeSplit: false,
        rolldownOptions: {
          output: {
            codeSplitting: { groups: [{ name: groupNamer(), includeDependenciesRecursively: false }] },
          },
        },
      },
    }),
    resolveId: (id) => (id.endsWith('/worker/main.ts?worker&url') ? WORKER_URL : undefined),
    load(id) {
      if (id !== WORKER_URL) return undefined;
      return `export default import.meta.ROLLUP_FILE_URL_${this.emitFile({ type: 'chunk', id: WORKER })};`;
    },
  };
}

/** What one side loads at once and the other ever needs is shared, for neither side can run the other's file. */
function groupNamer(): (id: string, graph: Rolldown.ChunkingContext) => string | null {
  let sides: Record<'first' | 'ever', Set<string>>[] | undefined;
  return (id, graph) => {
    const [page, worker] = (sides ??= [PAGE, WORKER].map((entry) => ({
      first: importsOf(entry, graph, false),
      ever: importsOf(entry, graph, true),
    })));
    if (!page.first.has(id) && !worker.first.has(id)) return null;
    if (page.ever.has(id) && worker.ever.has(id)) return 'shared';
    return page.first.has(id) ? 'page' : 'worker';
  };
}

/** All that a module brings with it, itself left out. */
function importsOf(entry: string, graph: Rolldown.ChunkingContext, onDemand: boolean): Set<string> {
  const ids = new Set([entry]);
  for (const id of ids) {
    const { importedIds = [], dynamicallyImportedIds = [] } = graph.getModuleInfo(id) ?? {};
    for (const next of [...importedIds, ...(onDemand ? dynamicallyImportedIds : [])]) ids.add(next);
  }
  ids.delete(entry);
  return ids;
}
