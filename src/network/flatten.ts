// Opens nested graphs into one list of plain layers.
import { z } from 'zod';
import { describeIssues } from '../base/schema.ts';
import { faultIn, LayerFault, type GraphFault } from './definition.ts';
import { layerSchema, MAX_LAYERS, type Graph, type Layer } from './graph.ts';
import { GRAPH_INPUT, repeatSchema } from './layers/graph.ts';
import type { PlainType } from './layers/index.ts';

export const MAX_NESTING = 32;

/** Its inputs name plain layers. */
export interface PlainLayer extends Layer {
  readonly type: PlainType;
}

export interface Flattened {
  /** By id. An input that could not be followed is missing from this too. */
  readonly layers: ReadonlyMap<string, PlainLayer>;
  /** For every layer, nested graphs too, the id of the graph that it lies in. */
  readonly owners: ReadonlyMap<string, string | undefined>;
  /** The nested graphs that are to be repeated, and how often. That is for `unroll` to do first. */
  readonly repeats: ReadonlyMap<string, number>;
  readonly faults: readonly GraphFault[];
}

/** A list of layers, and the nested graph that it is the inside of. */
interface Scope {
  readonly layers: ReadonlyMap<string, Layer>;
  readonly owner?: { readonly layer: Layer; readonly scope: Scope };
}

export const insideSchema = z.strictObject({
  layers: z.array(layerSchema).default([]),
  outputs: z.array(z.string()).default([]),
  repeat: repeatSchema,
});

/** Stands for an input whose fault has been reported. No layer can have this name. */
const BROKEN = '?';

export function flatten(graph: Graph): Flattened {
  return new Flattener(graph);
}

class Flattener implements Flattened {
  readonly layers = new Map<string, PlainLayer>();
  readonly owners = new Map<string, string | undefined>();
  readonly repeats = new Map<string, number>();
  readonly faults: GraphFault[] = [];
  readonly #scopes = new Map<Layer, Scope>();
  readonly #insides = new Map<Layer, { scope: Scope; outputs: readonly string[] }>();
  readonly #ids = new Set<string>();
  /** The ports of nested graphs that a connection passes through. */
  readonly #crossed = new Set<string>();

  constructor(graph: Graph) {
    this.#open(graph.layers, undefined, 0);
    for (const [layer, scope] of this.#scopes) {
      if (layer.type === 'graph') continue;
      const inputs = layer.inputs.map(
        (input, i) => input && this.#source(layer, `port ${i + 1}`, input, scope),
      );
      this.layers.set(layer.id, { ...layer, type: layer.type, inputs });
    }
    if (this.faults.length === 0)
      for (const [layer, { outputs }] of this.#insides) this.#checkPorts(layer, outputs);
  }

  #open(layers: readonly Layer[], owner: Scope['owner'], depth: number): Scope {
    const scope = { layers: new Map(layers.map((layer) => [layer.id, layer])), owner };
    for (const layer of layers) {
      if (this.#ids.has(layer.id)) this.#report(layer, 'two layers have this name. Rename one.');
      else if (this.#ids.add(layer.id).size > MAX_LAYERS) {
        this.#report(layer, `the graph has more than ${MAX_LAYERS} layers.`);
        break;
      } else {
        this.#scopes.set(layer, scope);
        this.owners.set(layer.id, owner?.layer.id);
        if (layer.type === 'graph') this.#openNested(layer, scope, depth + 1);
      }
    }
    return scope;
  }

  #openNested(layer: Layer, scope: Scope, depth: number): void {
    if (depth > MAX_NESTING) return this.#report(layer, `graphs are nested more than ${MAX_NESTING} deep.`);
    const inside = insideSchema.safeParse(layer.options);
    if (!inside.success) return this.#report(layer, describeIssues(inside.error));
    const { layers, outputs, repeat } = inside.data;
    if (repeat > 1) this.repeats.set(layer.id, repeat);
    this.#insides.set(layer, { scope: this.#open(layers, { layer, scope }, depth), outputs });
  }

  #source(layer: Layer, port: string, reference: string, scope: Scope): string {
    try {
      return this.#follow(reference, scope);
    } catch (error) {
      if (!(error instanceof LayerFault)) throw error;
      this.#report(layer, `${port} ${error.message}`);
      return BROKEN;
    }
  }

  /** Follows a connection in and out of nested graphs, to the plain layer at its start. */
  #follow(reference: string, scope: Scope): string {
    const [, name, digits = '1'] = /^(.*?)(?:\[(\d+)\])?$/s.exec(reference)!;
    const index = Number(digits) - 1;
    if (name === GRAPH_INPUT && scope.owner) {
      const { layer, scope: outer } = scope.owner;
      if (!layer.inputs[index])
        throw new LayerFault(`is fed by input ${digits} of "${layer.id}", which is not connected.`);
      this.#crossed.add(`${layer.id} input ${index + 1}`);
      return this.#follow(layer.inputs[index], outer);
    }

    const source = scope.layers.get(name);
    if (!source) throw new LayerFault(`is fed by "${name}", but this graph has no layer of that name.`);
    const inside = this.#insides.get(source);
    if (source.type === 'graph' && !inside) return BROKEN;
    const output = (inside?.outputs ?? [name])[index];
    if (!output) throw new LayerFault(`is fed by output ${digits} of "${name}", which has no such output.`);
    if (!inside) return name;
    if (output.startsWith(GRAPH_INPUT)) {
      throw new LayerFault(
        `is fed by output ${digits} of "${name}", which is one of its inputs. Connect that directly.`,
      );
    }
    this.#crossed.add(`${name} output ${index + 1}`);
    return this.#follow(output, inside.scope);
  }

  #checkPorts(layer: Layer, outputs: readonly string[]): void {
    const ports = [
      ...layer.inputs.map((_, i) => `input ${i + 1}`),
      ...outputs.map((_, i) => `output ${i + 1}`),
    ];
    const idle = ports.find((port) => !this.#crossed.has(`${layer.id} ${port}`));
    if (idle) this.#report(layer, `its ${idle} leads nowhere. Connect it, or remove it.`);
  }

  #report({ id }: Layer, fault: string): void {
    this.faults.push(faultIn(id, fault));
  }
}
