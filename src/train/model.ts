import type { FrontEnd } from '../data/config.ts';
import type { Classes, Dataset } from '../data/types.ts';
import type { DataShape } from '../network/definition.ts';
import type { Graph } from '../network/graph.ts';
import type { Parameters } from '../network/initialise.ts';

/** A trained network with all that is needed to apply it. */
export interface Model {
  readonly graph: Graph;
  readonly frontEnd: FrontEnd;
  readonly streams: DataShape['streams'];
  readonly classes: Classes;
  readonly parameters: Parameters;
}

export function shapeOf({ streams, classes }: Pick<Dataset | Model, 'streams' | 'classes'>): DataShape {
  return { streams: streams.map(({ name, width }) => ({ name, width })), classes: classes.count };
}
