// Where the user has put the boxes. A place goes by its layer's identity, so it outlasts a change of name, and a
// network that comes whole is laid out afresh.
import type { Project } from '../../train/project.ts';
import { useProject } from '../project/store.ts';
import { rememberLast } from '../remember.ts';
import { replace } from './history.ts';
import type { Points } from './layout/drawing.ts';
import { type Identities, identities, type Level, level, useIdentities, useLevel } from './store.ts';

/** The whole graph's key, which is no identity. */
const TOP = '';

const pointsFor = rememberLast(
  (places: Project['places'], { scope, boxes }: Level, known: Identities): Points => {
    const stored = new Map(Object.entries(places?.[keyOf(scope, known)] ?? {}));
    return new Map(
      boxes.flatMap(({ id }) => {
        const place = stored.get(keyOf(id, known));
        return place ? [[id, { x: place[0], y: place[1] }]] : [];
      }),
    );
  },
);

/** Of the open graph. None while its layout is automatic. */
export function usePoints(): Points {
  const places = useProject((project) => project.places);
  return pointsFor(places, useLevel(), useIdentities());
}

export function isArranged(): boolean {
  return pointsFor(useProject.getState().places, level(), identities()).size > 0;
}

/** Of all the open graph's boxes, so that none moves when the window's size changes; or of none, to tidy it. */
export function setPoints(points: Points): void {
  const known = identities();
  const open = keyOf(level().scope, known);
  const present = new Set([TOP, ...Array.from(known.values(), ({ id }) => id)]);
  const graphs = Object.entries(useProject.getState().places ?? {}).filter(
    ([key]) => key !== open && present.has(key),
  );
  const own = Array.from(points, ([id, { x, y }]) => [keyOf(id, known), [Math.round(x), Math.round(y)]]);
  if (own.length > 0) graphs.push([open, Object.fromEntries(own)]);
  replace({ places: graphs.length > 0 ? Object.fromEntries(graphs) : undefined });
}

/** The inputs and outputs of a nested graph are no layers, and go by their titles. */
function keyOf(id: string | undefined, known: Identities): string {
  return id === undefined ? TOP : (known.get(id)?.id ?? id);
}
