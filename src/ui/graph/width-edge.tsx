import { BaseEdge, type Edge, type EdgeProps, getSmoothStepPath } from '@xyflow/react';
import type { ReactElement } from 'react';

export type WidthEdge = Edge<{ width?: number; lane?: number }, 'width'>;

const TURN = 14;

/** A connection, with its width written where it sets out. */
export function WidthLine({ data, ...edge }: EdgeProps<WidthEdge>): ReactElement {
  const { sourceX, sourceY, targetX, targetY } = edge;
  const turn = data?.lane === undefined ? { centerX: targetX - TURN } : { centerY: data.lane };
  const [path] = getSmoothStepPath({ ...edge, ...turn, offset: TURN, borderRadius: 7 });
  return (
    <>
      <BaseEdge path={path} interactionWidth={0} />
      <path className="arrow" d={`M${targetX} ${targetY}l-5 -3v6z`} />
      <text className="width" x={sourceX + 5} y={sourceY - 5}>
        {data?.width}
      </text>
    </>
  );
}
