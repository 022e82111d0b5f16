import { Background, type NodeChangeset, ReactFlow } from '@xyflow/react';
import '@xyflow/react/base.css';
import { type ReactElement, useMemo } from 'react';
import type { Analysis } from '../../network/analyse.ts';
import type { Graph } from '../../network/graph.ts';
import { LAYERS } from '../../network/layers/index.ts';
import { LayerBox, type LayerNode } from './layer-node.tsx';
import { type Arrangement, NODE } from './layout.ts';
import { selectLayer, useSelection } from './store.ts';
import { type WidthEdge, WidthLine } from './width-edge.tsx';

const NODE_TYPES = { layer: LayerBox };
const EDGE_TYPES = { width: WidthLine };

interface Props {
  readonly graph: Graph;
  readonly analysis: Analysis;
  readonly places: Arrangement['places'];
}

/** A view of the graph. Its nodes and edges are made from the document, and never saved. */
export function Canvas({ graph, analysis, places }: Props): ReactElement {
  const selected = useSelection(({ id }) => id);
  const nodes = useMemo(
    () => nodesOf({ graph, analysis, places }, selected),
    [graph, analysis, places, selected],
  );
  const edges = useMemo(() => edgesOf({ graph, analysis, places }), [graph, analysis, places]);
  return (
    <ReactFlow
      nodes={nodes}
      edges={edges}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      onNodesChange={followSelection}
      nodesDraggable={false}
      nodesConnectable={false}
      edgesFocusable={false}
      deleteKeyCode={null}
      selectionKeyCode={null}
      multiSelectionKeyCode={null}
      preventScrolling={false}
      minZoom={0.05}
    >
      <Background gap={20} />
    </ReactFlow>
  );
}

function followSelection(changes: NodeChangeset<LayerNode>): void {
  const selections = changes.getByType('select');
  if (selections.length > 0) selectLayer(selections.find(({ selected }) => selected)?.id);
}

function nodesOf({ graph, analysis, places }: Props, selected: string | undefined): LayerNode[] {
  return graph.layers.map((layer) => ({
    id: layer.id,
    type: 'layer',
    ...NODE,
    measured: NODE,
    position: places.get(layer.id)!,
    selected: layer.id === selected,
    ariaLabel: `${LAYERS[layer.type].title} ${layer.id}`,
    data: { layer, fault: analysis.faults.find((fault) => fault.layer === layer.id)?.message },
  }));
}

function edgesOf({ graph, analysis, places }: Props): WidthEdge[] {
  return graph.layers.flatMap(({ id: target, inputs }) =>
    inputs.flatMap((source, port): WidthEdge[] => {
      const [from, to] = [places.get(source), places.get(target)!];
      if (!from) return [];
      const data = {
        width: analysis.layers.get(source)?.width,
        lane: from.lane === to.lane ? undefined : to.lane,
      };
      return [{ id: `${target}.${port}`, type: 'width', source, target, selectable: false, data }];
    }),
  );
}
