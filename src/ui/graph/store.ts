import { create } from 'zustand';
import type { DataShape } from '../../network/definition.ts';
import type { Graph } from '../../network/graph.ts';
import { useShape } from '../check/store.ts';
import { useProject } from '../project/store.ts';
import { rememberLast } from '../remember.ts';
import type { Start } from '../run/start.ts';
import { useStart } from '../run/start-now.ts';
import { analyseShown, type ShownAnalysis } from './model/analysis.ts';
import type { Site } from './model/edits.ts';
import { identitiesOf, type Identity, type KnownGraph } from './model/lineage.ts';
import { partNamed, type Parts, partsOf } from './model/parts.ts';
import { type Box, boxesOf, type Inlet } from './model/view.ts';

export interface NamedSite extends Site {
  readonly name: string;
}

/** What the editor is asking for. The palette offers the first of its sites. */
type Prompt =
  | { readonly kind: 'add'; readonly sites: readonly NamedSite[] }
  | { readonly kind: 'connect'; readonly from: Box }
  | { readonly kind: 'find' | 'shortcuts' };

interface EditorState {
  /** The nested graph that is open. */
  readonly scope?: string;
  /** Of the selected boxes, the latest last. */
  readonly ids: readonly string[];
  /** The selected connection, by where it ends. */
  readonly inlet?: Inlet;
  readonly prompt?: Prompt;
}

export const useEditor = create<EditorState>(() => ({ ids: [] }));

export interface Level {
  readonly parts: Parts;
  readonly scope?: string;
  readonly boxes: readonly Box[];
}

export interface GraphState extends ShownAnalysis {
  /** What a press of Train does with the layers' weights, once there are any that it could keep. */
  readonly fates?: Start['fates'];
}

const NOT_ANALYSED: ShownAnalysis = { layers: new Map(), faults: [], copies: new Map() };

const partsFor = rememberLast(partsOf);
const analysisFor = rememberLast((graph: Graph, shape?: DataShape) =>
  shape ? analyseShown(graph, shape) : NOT_ANALYSED,
);
const withStart = rememberLast((analysis: ShownAnalysis, start?: Start): GraphState => ({
  ...analysis,
  faults: [...analysis.faults, ...(start?.faults ?? [])],
  fates: start?.hasWeights ? start.fates : undefined,
}));
const levelFor = rememberLast((graph: Graph, wanted?: string): Level => {
  const parts = partsFor(graph);
  // Undo, a preset or a drop may have done away with the open graph.
  const scope = partNamed(parts, wanted)?.type === 'graph' ? wanted : undefined;
  return { parts, scope, boxes: boxesOf(parts, scope) };
});

const identitiesFor = rememberLast((graph: Graph, lineage: KnownGraph['lineage']) =>
  identitiesOf({ graph, lineage }),
);

/** By layer name. */
export type Identities = ReadonlyMap<string, Identity>;

export function identities({ graph, lineage }: KnownGraph = useProject.getState()): Identities {
  return identitiesFor(graph, lineage);
}

export function useIdentities(): Identities {
  return useProject(identities);
}

export function level(): Level {
  return levelFor(useProject.getState().graph, useEditor.getState().scope);
}

export function useLevel(): Level {
  const graph = useProject((project) => project.graph);
  const scope = useEditor((editor) => editor.scope);
  return levelFor(graph, scope);
}

/** The graph's widths and faults, with those of its frozen layers. It is empty until the data's widths are known. */
export function useAnalysis(): GraphState {
  const graph = useProject((project) => project.graph);
  return withStart(analysisFor(graph, useShape()), useStart());
}

export function selectedBoxes({ boxes }: Level, ids: readonly string[]): Box[] {
  return ids.flatMap((id) => boxes.find((box) => box.id === id) ?? []);
}

export function select(ids: readonly string[]): void {
  useEditor.setState({ ids, inlet: undefined });
}

/** Selects parts, and opens the nested graph that they lie in. */
export function reveal(ids: readonly string[]): void {
  const part = partNamed(level().parts, ids[0]);
  if (part) useEditor.setState({ scope: part.owner });
  select(ids);
}

export function ask(prompt: Prompt | undefined): void {
  useEditor.setState({ prompt });
}
