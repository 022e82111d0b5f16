import {
  Background,
  type Connection,
  type Edge,
  type NodeChangeset,
  type OnConnectEnd,
  ReactFlow,
} from '@xyflow/react';
import '@xyflow/react/base.css';
import { type ReactElement, useMemo, useState } from 'react';
import { isActive, useRun } from '../../run/store.ts';
import { showProblem } from '../../shell/notices.ts';
import { COMMANDS, run } from '../commands.ts';
import { labeller } from '../figures/spans.ts';
import { tryEdit } from '../history.ts';
import { type Drawing, type Points, pointsOf, withPoints } from '../layout/drawing.ts';
import { connect, wouldLoop } from '../model/edits.ts';
import type { Port } from '../model/parts.ts';
import type { Box } from '../model/view.ts';
import { setPoints } from '../places.ts';
import { branchSite, siteOn } from '../sites.ts';
import { ask, level, select, useAnalysis, useEditor } from '../store.ts';
import { type BoxNode, BoxView, nodesOf } from './box-node.tsx';
import type { Viewport } from './viewport.ts';
import { edgeOf, type WireEdge, WireView } from './wire-edge.tsx';

type End = NonNullable<Parameters<OnConnectEnd>[1]['fromHandle']>;

const NODE_TYPES = { box: BoxView };
const EDGE_TYPES = { wire: WireView };
/** In pixels. A hand that slips less than this in a click moves nothing. */
const DRAG_THRESHOLD = 4;
const ADDING_KEYS = ['Shift', 'Control', 'Meta'];

/** A view of the graph. Its nodes and edges are made from the document, and never saved. */
export function Canvas(props: { drawing: Drawing; viewport: Viewport }): ReactElement {
  const { drawing, viewport } = props;
  const analysis = useAnalysis();
  const ids = useEditor((editor) => editor.ids);
  const locked = useRun(isActive);
  // The project gets a drag only when it ends, so that it is one step to undo.
  const [dragged, setDragged] = useState<Points>();
  const { places, wires } = useMemo(
    () => (dragged ? withPoints(drawing, dragged) : drawing),
    [drawing, dragged],
  );
  const plain = useMemo(() => nodesOf(places, analysis), [places, analysis]);
  const edges = useMemo(() => {
    const labelOf = labeller(analysis);
    return wires.map((wire) => edgeOf(wire, labelOf));
  }, [wires, analysis]);
  // The others stay the same objects, so that React Flow does not draw them again.
  const nodes = useMemo(
    () => plain.map((node) => (ids.includes(node.id) ? { ...node, selected: true } : node)),
    [plain, ids],
  );
  const follow = (changes: NodeChangeset<BoxNode>): void => {
    followSelection(changes);
    const moves = changes.getByType('position');
    if (moves.length === 0) return;
    viewport.hold();
    const points = new Map([
      ...pointsOf(drawing),
      ...moves.map(({ id, position }) => [id, position!] as const),
    ]);
    setDragged(moves[0].dragging ? points : undefined);
    if (!moves[0].dragging) setPoints(points);
  };
  return (
    <ReactFlow<BoxNode, WireEdge>
      className={locked ? 'locked' : undefined}
      nodes={nodes}
      edges={edges}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      onNodesChange={follow}
      onNodeDoubleClick={open}
      onEdgeClick={selectWire}
      onPaneClick={selectNothing}
      onConnect={join}
      onConnectEnd={letGo}
      isValidConnection={mayJoin}
      onMoveEnd={(byUser) => byUser && viewport.hold()}
      nodesConnectable={!locked}
      connectOnClick={false}
      nodeDragThreshold={DRAG_THRESHOLD}
      autoPanOnNodeDrag={false}
      nodesFocusable={false}
      edgesFocusable={false}
      disableKeyboardA11y
      deleteKeyCode={null}
      panActivationKeyCode={null}
      multiSelectionKeyCode={ADDING_KEYS}
      zoomOnDoubleClick={false}
      panOnScroll={viewport.scrolls}
      preventScrolling={viewport.scrolls}
      onlyRenderVisibleElements={viewport.scrolls}
      minZoom={0.05}
    >
      <Background gap={20} />
    </ReactFlow>
  );
}

function followSelection(changes: NodeChangeset<BoxNode>): void {
  const selections = changes.getByType('select');
  if (selections.length === 0) return;
  const ids = new Set(useEditor.getState().ids);
  for (const { id, selected } of selections) ids[selected ? 'add' : 'delete'](id);
  select([...ids]);
}

function open(): void {
  run(COMMANDS.open);
}

function selectWire(_: unknown, { data }: WireEdge): void {
  useEditor.setState({ ids: [], inlet: data!.inlet });
}

function selectNothing(): void {
  select([]);
}

function boxNamed(id: string): Box {
  return level().boxes.find((box) => box.id === id)!;
}

/** A handle's id is its place among the box's inlets or outlets. */
function endsOf(link: Connection | Edge): [signal: string, ports: readonly Port[]] {
  return [
    boxNamed(link.source).outlets[Number(link.sourceHandle)],
    boxNamed(link.target).inlets[Number(link.targetHandle)].readers,
  ];
}

function mayJoin(link: Connection | Edge): boolean {
  return link.source !== link.target && !wouldLoop(level().parts, ...endsOf(link));
}

function join(link: Connection): void {
  if (link.source === link.target)
    return showProblem(`That connection would make a loop: "${link.source}" would feed itself.`);
  tryEdit((parts) => connect(parts, ...endsOf(link)));
}

/** A connection that is let go on a port that refuses it is told why. Over empty space it asks for a layer to put there. */
const letGo: OnConnectEnd = ({ target }, { fromHandle, toHandle, isValid }) => {
  if (fromHandle && toHandle && !isValid) return refuse(fromHandle, toHandle);
  if (!fromHandle || toHandle || !(target as Element).matches('.react-flow__pane')) return;
  const [{ inlets, outlets }, i] = [boxNamed(fromHandle.nodeId), Number(fromHandle.id)];
  const site = fromHandle.type === 'source' ? branchSite(level(), outlets[i]) : siteOn(level(), inlets[i]);
  // Later, or the click that ends the drag would close the palette at once.
  setTimeout(() => ask({ kind: 'add', sites: [site] }));
};

function refuse(from: End, to: End): void {
  if (from.type === to.type) {
    // Let go where it began, it was only a click.
    if (from.nodeId !== to.nodeId) showProblem('A connection runs from an output to an input.');
    return;
  }
  const [source, target] = from.type === 'source' ? [from, to] : [to, from];
  join({ source: source.nodeId, sourceHandle: source.id!, target: target.nodeId, targetHandle: target.id! });
}
