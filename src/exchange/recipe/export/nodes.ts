// A recipe as it is about to be written.
import type { Chunk } from '../../../formats/nerv/chunk.ts';
import type { LuaValue } from '../../../formats/nerv/lua.ts';
import type { Layer } from '../../../network/graph.ts';
import { portText } from '../wiring.ts';

/** A slot of the batch, or a layer's first output. */
export interface Source {
  readonly id: string;
  readonly width: number;
}

export interface Node extends Source {
  /** Ours, for the class of NERV's that does the same. */
  readonly type: Layer['type'];
  readonly inputs: readonly Source[];
  /** How many outputs it has, all alike. */
  readonly copies?: number;
  readonly parameters?: Readonly<Record<string, Chunk>>;
  readonly config?: Readonly<Record<string, LuaValue>>;
}

export interface Dag {
  readonly id: string;
  readonly inputs: readonly Source[];
  readonly width: number;
  /** With the Combiners that fan out. */
  readonly members: readonly Node[];
  readonly connections: readonly (readonly [string, string])[];
}

export function isNode(source: Source): source is Node {
  return 'inputs' in source;
}

/** Hands out names that differ from those taken. */
export class Names {
  readonly #taken: Set<string>;

  constructor(taken: Iterable<string> = []) {
    this.#taken = new Set(taken);
  }

  fresh(stem: string): string {
    let name = stem;
    for (let copy = 2; this.#taken.has(name); copy++) name = `${stem}_${copy}`;
    this.#taken.add(name);
    return name;
  }
}

/** All that `output` is computed from, each after its own sources. */
export function upstreamOf(output: Source): Source[] {
  const seen = new Set<Source>();
  const visit = (source: Source): void => {
    if (seen.has(source)) return;
    if (isNode(source)) source.inputs.forEach(visit);
    seen.add(source);
  };
  visit(output);
  return [...seen];
}

/** The graph that computes `output`. In NERV an output feeds one port, and never an `<input>` an `<output>`. */
export function dagOf(id: string, inputs: readonly Source[], output: Source, names: Names): Dag {
  const sources = upstreamOf(output);
  const targets = new Map(sources.map((source) => [source, [] as string[]]));
  for (const node of sources.filter(isNode)) {
    node.inputs.forEach((source, port) => targets.get(source)!.push(portText(node.id, port)));
  }
  targets.get(output)!.push('<output>[1]');

  const members: Node[] = [];
  const connections: [string, string][] = [];
  for (const [source, ports] of targets) {
    if (isNode(source)) members.push(source);
    const from = isNode(source) ? portText(source.id, 0) : portText('<input>', inputs.indexOf(source));
    if (ports.length === 1 && sources.length > 1) {
      connections.push([from, ports[0]]);
      continue;
    }
    const fork = names.fresh(`${id}_copy`);
    members.push({
      id: fork,
      type: 'combiner',
      inputs: [source],
      width: source.width,
      copies: ports.length,
      config: { lambda: [1] },
    });
    connections.push(
      [from, portText(fork, 0)],
      ...ports.map((port, i): [string, string] => [portText(fork, i), port]),
    );
  }
  return { id, inputs, width: output.width, members, connections };
}
