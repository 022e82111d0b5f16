import { BaseEdge, type Edge, type EdgeProps } from '@xyflow/react';
import { memo, type MouseEvent, type ReactElement } from 'react';
import type { Labeller, SignalLabel } from '../figures/spans.ts';
import type { Wire } from '../layout/wires.ts';
import type { Inlet } from '../model/view.ts';
import { siteOn } from '../sites.ts';
import { ask, level, useEditor } from '../store.ts';

export type WireEdge = Edge<{ wire: Wire; inlet: Inlet } & SignalLabel, 'wire'>;

export function edgeOf(wire: Wire, labelOf: Labeller): WireEdge {
  const { from, to } = wire;
  const inlet = to.inlets[wire.inlet];
  return {
    id: `${to.id}.${wire.inlet}`,
    type: 'wire',
    source: from.id,
    sourceHandle: String(from.outlets.indexOf(inlet.signal)),
    target: to.id,
    targetHandle: String(wire.inlet),
    selectable: false,
    data: { wire, inlet, ...labelOf(wire) },
  };
}

/** A connection, with its width and frame rate written where it sets out, and under the pointer a + that inserts a layer. */
export const WireView = memo(function WireView({ data, source, target }: EdgeProps<WireEdge>): ReactElement {
  const { wire, inlet, width, rate } = data!;
  const { start, end, path } = wire;
  const state = useEditor((editor) => {
    if (editor.inlet === inlet) return 'selected';
    return editor.ids.includes(source) || editor.ids.includes(target) ? 'touched' : '';
  });
  const insert = (event: MouseEvent): void => {
    event.stopPropagation();
    ask({ kind: 'add', sites: [siteOn(level(), inlet)] });
  };
  return (
    <g className={`wire ${state}`}>
      <BaseEdge path={path} interactionWidth={14} />
      <path className="arrow" d={`M${end.x} ${end.y}l-6 -3v6z`} />
      <text className="width" x={start.x + 6} y={start.y - 5}>
        {width}
      </text>
      {rate && (
        <text className="width rate" x={start.x + 6} y={start.y + 13}>
          <title>{`Frame rate: ${rate.help}`}</title>
          {rate.text}
        </text>
      )}
      <g className="insert" transform={`translate(${end.x - 17} ${end.y})`} onClick={insert}>
        <title>Insert a layer</title>
        <circle r={7} />
        <path d="M-3.5 0h7M0 -3.5v7" />
      </g>
    </g>
  );
});
