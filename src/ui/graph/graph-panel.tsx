import { ReactFlowProvider, useReactFlow } from '@xyflow/react';
import { Maximize, Minus, Plus } from 'lucide-react';
import { type ReactElement, type RefObject, useCallback, useEffect, useMemo, useRef, useState } from 'react';
import { formatCount } from '../../base/units.ts';
import type { Analysis } from '../../network/analyse.ts';
import { useProject } from '../project/store.ts';
import { IconButton } from '../shell/icon-button.tsx';
import { Canvas } from './canvas.tsx';
import { arrange, rankLayers, type Size } from './layout.ts';
import { selectLayer, trainedValues, useAnalysis } from './store.ts';

export function GraphPanel(): ReactElement {
  return (
    <ReactFlowProvider>
      <Panel />
    </ReactFlowProvider>
  );
}

function Panel(): ReactElement {
  const flow = useReactFlow();
  const graph = useProject((project) => project.graph);
  const analysis = useAnalysis();
  const box = useRef<HTMLDivElement>(null);
  const room = useSize(box);
  const ranks = useMemo(() => rankLayers(graph), [graph]);
  const { places, width, height, zoom } = useMemo(() => arrange(ranks, room), [ranks, room]);
  const fit = useCallback(
    () =>
      void flow.setViewport({
        x: (room.width - width * zoom) / 2,
        y: (room.height - height * zoom) / 2,
        zoom,
      }),
    [flow, room, width, height, zoom],
  );
  useEffect(fit, [fit]);

  return (
    <section className="graph-panel" aria-label="Graph">
      <div className="graph-bar">
        <span className="section-title">Graph</span>
        <span className="muted one-line">
          {graph.layers.length} layers{totalOf(analysis)}
        </span>
        <IconButton icon={Minus} label="Zoom out" onClick={flow.zoomOut} />
        <IconButton icon={Plus} label="Zoom in" onClick={flow.zoomIn} />
        <IconButton icon={Maximize} label="Fit the graph" onClick={fit} />
      </div>
      <div ref={box} className="canvas">
        {room.width > 0 && <Canvas graph={graph} analysis={analysis} places={places} />}
      </div>
      {analysis.faults.slice(0, 2).map(({ layer, message }) => (
        <button key={message} type="button" className="callout error" onClick={() => selectLayer(layer)}>
          {message}
        </button>
      ))}
    </section>
  );
}

function totalOf({ layers, faults }: Analysis): string {
  if (layers.size === 0 || faults.length > 0) return '';
  const total = trainedValues([...layers.values()]);
  return ` · ${formatCount(total)} parameters`;
}

function useSize(box: RefObject<HTMLElement | null>): Size {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setSize(contentRect));
    observer.observe(box.current!);
    return () => observer.disconnect();
  }, [box]);
  return size;
}
