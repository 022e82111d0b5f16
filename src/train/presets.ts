import { DEMO_DATA } from '../data/demo.ts';
import { MAIN_STREAM, type DataConfig } from '../data/config.ts';
import type { Graph, Layer } from '../network/graph.ts';
import { parseProject, PROJECT_VERSION, type Project } from './project.ts';

export const DEFAULT_HIDDEN = [256, 256];

/** Spliced and normalised features, then sigmoid layers of the given widths, then a score for each class. */
export function stackGraph(hidden: readonly number[], streams: readonly string[] = [MAIN_STREAM]): Graph {
  const inputs = streams.map((stream, i): Layer => {
    const id = streams.length === 1 ? 'features' : `features${i}`;
    return { id, type: 'features', inputs: [], options: { stream } };
  });
  const layers = [...inputs];
  const append = (id: string, type: Layer['type'], options = {}): void =>
    void layers.push({ id, type, inputs: [layers[layers.length - 1].id], options });

  if (inputs.length > 1) {
    const ids = inputs.map(({ id }) => id);
    layers.push({ id: 'join', type: 'concat', inputs: ids, options: { inputs: ids.length } });
  }
  append('centre', 'bias');
  append('scale', 'window');
  hidden.forEach((width, i) => {
    append(`affine${i}`, 'affine', { width });
    append(`sigmoid${i}`, 'sigmoid');
  });
  const output = `affine${hidden.length}`;
  append(output, 'affine', { width: 'classes' });
  layers.push(
    { id: 'labels', type: 'labels', inputs: [], options: {} },
    { id: 'loss', type: 'softmaxCe', inputs: [output, 'labels'], options: {} },
  );
  return { layers };
}

/** The names of the data's feature streams, for `stackGraph`. */
export function streamsOf({ files }: DataConfig): string[] {
  const names = new Set(files.filter(({ role }) => role === 'features').map(({ stream }) => stream));
  return names.size > 0 ? [...names] : [MAIN_STREAM];
}

/** The default network on the demo corpus. */
export function defaultProject(): Project {
  const project = {
    version: PROJECT_VERSION,
    name: 'Demo',
    data: DEMO_DATA,
    graph: stackGraph(DEFAULT_HIDDEN),
  };
  return parseProject(project, 'The default project');
}
