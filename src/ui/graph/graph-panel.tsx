import { ReactFlowProvider } from '@xyflow/react';
import { LayoutGrid } from 'lucide-react';
import { type ReactElement, useEffect, useMemo, useRef } from 'react';
import { counted, formatBytes, formatCount } from '../../base/units.ts';
import { isTemporal, reachOf } from '../../network/analyse.ts';
import { IconButton } from '../controls/icon-button.tsx';
import { Canvas } from './canvas/canvas.tsx';
import { useKeys, useUndoKeys } from './canvas/keys.ts';
import { useRoom, useViewport, VIEW_ACTIONS } from './canvas/viewport.ts';
import { COMMANDS } from './commands.ts';
import { FaultBar } from './faults.tsx';
import { formatFlops, useCosts } from './figures/figures.ts';
import { REACH } from './figures/spans.ts';
import { watchLayers } from './figures/watch.ts';
import { CANVAS_ID } from './focus.ts';
import { arrange } from './layout/arrange.ts';
import { columnsOf } from './layout/columns.ts';
import { drawingOf, withPoints } from './layout/drawing.ts';
import { withCopies } from './model/analysis.ts';
import { Prompts } from './pickers/prompts.tsx';
import { PictureMenu } from './picture/picture-menu.tsx';
import { usePoints } from './places.ts';
import { selectedBoxes, useAnalysis, useEditor, useLevel } from './store.ts';
import { tool, Toolbar, Trail } from './toolbar.tsx';

export function GraphPanel(): ReactElement {
  useEffect(watchLayers, []);
  useUndoKeys();
  return (
    <section className="graph-panel" aria-label="Graph">
      <Toolbar />
      <ReactFlowProvider>
        <Sheet />
      </ReactFlowProvider>
      <Prompts />
      <Announcement />
    </section>
  );
}

function Sheet(): ReactElement {
  const { boxes, scope } = useLevel();
  const sheet = useRef<HTMLDivElement>(null);
  const room = useRoom(sheet);
  const columns = useMemo(() => columnsOf(boxes), [boxes]);
  const automatic = useMemo(() => drawingOf(arrange(columns, room)), [columns, room]);
  const points = usePoints();
  const drawing = useMemo(() => withPoints(automatic, points), [automatic, points]);
  const viewport = useViewport(drawing, room, scope);
  const onKeyDown = useKeys(drawing, viewport);
  return (
    <>
      <div
        ref={sheet}
        id={CANVAS_ID}
        className="canvas"
        role="application"
        aria-label="Layers"
        aria-description="Arrow keys select a layer, and ? lists the shortcuts."
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        {room.width > 0 && <Canvas drawing={drawing} viewport={viewport} />}
        {boxes.length === 0 && (
          <p className="hint muted">The graph is empty. Add a layer, or pick a preset.</p>
        )}
      </div>
      <div className="graph-foot">
        <Reach />
        <Trail />
        <Totals />
        <FaultBar />
        <div className="tools">
          {tool(COMMANDS.tidy, LayoutGrid)}
          <PictureMenu drawing={drawing} />
          {VIEW_ACTIONS.map(({ action, icon, title }) => (
            <IconButton key={action} icon={icon} label={title} onClick={viewport[action]} />
          ))}
        </div>
      </div>
    </>
  );
}

/** Of the whole graph, if it looks along time. */
function Reach(): ReactElement | null {
  const { layers, faults } = useAnalysis();
  const network = [...layers.values()];
  if (faults.length > 0 || !isTemporal(network)) return null;
  const figures = Object.values(REACH);
  return (
    <span
      className="muted one-line reach"
      data-testid="reach"
      title={figures.map(({ help }) => help).join(' ')}
    >
      {figures.map(({ title, text }) => `${title}: ${text(reachOf(network))}`).join(' · ')}
    </span>
  );
}

/** Of the open graph. */
function Totals(): ReactElement | null {
  const { boxes } = useLevel();
  const analysis = useAnalysis();
  const layers = useMemo(() => boxes.flatMap((box) => box.layers), [boxes]);
  const costs = useCosts(layers);
  if (analysis.faults.length > 0) return null;
  const figures = costs && [
    `${formatCount(costs.parameters)} parameters`,
    `${formatFlops(costs.flops)} a frame`,
    formatBytes(costs.bytes),
  ];
  const words = [counted(withCopies(layers, analysis).length, 'layer'), ...(figures ?? [])].join(' · ');
  return (
    <span className="muted one-line totals" title={words} data-testid="totals">
      {words}
    </span>
  );
}

/** The canvas is one stop for the Tab key, so a screen reader is told here what is selected in it. */
function Announcement(): ReactElement {
  const ids = useEditor((editor) => editor.ids);
  const boxes = selectedBoxes(useLevel(), ids);
  const box = boxes.at(-1);
  const sources = box?.inlets.map(({ signal }) => signal || 'nothing').join(' and ');
  return (
    <p className="unseen" aria-live="polite">
      {box && `${box.title} ${box.caption}${sources && `, fed by ${sources}`}. ${boxes.length} selected.`}
    </p>
  );
}
