// The places at which the palette can put a layer.
import type { Box, Inlet } from './model/view.ts';
import type { Level, NamedSite } from './store.ts';

export function looseSite({ scope }: Level): NamedSite {
  return { name: 'Unconnected', owner: scope };
}

export function siteOn({ scope }: Level, { signal, readers }: Inlet): NamedSite {
  const [{ layer, index }] = readers;
  const name = signal ? `Between ${signal} and ${layer}` : `Before port ${index + 1} of ${layer}`;
  return { name, owner: scope, source: signal, readers };
}

export function branchSite({ scope }: Level, signal: string): NamedSite {
  return { name: `On a new branch from ${signal}`, owner: scope, source: signal };
}

export function sitesAround(level: Level, box: Box): Record<'after' | 'branch' | 'before', NamedSite[]> {
  const inlets = level.boxes.flatMap((each) => each.inlets);
  const after = (source: string): NamedSite => ({
    name: `After ${source}`,
    owner: level.scope,
    source,
    readers: inlets.filter(({ signal }) => signal === source).flatMap(({ readers }) => readers),
  });
  return {
    after: box.outlets.map(after),
    branch: box.outlets.map((signal) => branchSite(level, signal)),
    before: box.inlets.map((inlet) => siteOn(level, inlet)),
  };
}
