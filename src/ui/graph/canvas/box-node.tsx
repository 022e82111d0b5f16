import { Handle, type Node, type NodeProps, Position } from '@xyflow/react';
import { Link2, Snowflake, TriangleAlert } from 'lucide-react';
import { memo, type ReactElement } from 'react';
import { groupBy } from '../../../base/lists.ts';
import { LAYERS } from '../../../network/layers/index.ts';
import type { Fate } from '../../run/start.ts';
import { NodeFigure } from '../figures/node-figure.tsx';
import { fateOf, WeightsMark } from '../figures/weights-mark.tsx';
import { type BoxPlace, portY } from '../layout/arrange.ts';
import type { Box } from '../model/view.ts';
import type { GraphState } from '../store.ts';

type Facts = { place: BoxPlace; fault?: string; tied?: boolean; fate?: Fate };
export type BoxNode = Node<Facts, 'box'>;

export function nodesOf(places: readonly BoxPlace[], { layers, faults, fates }: GraphState): BoxNode[] {
  const messages = new Map(faults.toReversed().map(({ layer, message }) => [layer, message]));
  const parameters = [...layers.values()].flatMap((layer) => layer.parameters);
  const uses = groupBy(parameters, ({ id }) => id);
  return places.map((place) => {
    const { box, x, y, width, height } = place;
    const fault = [box.id, ...box.layers].map((id) => messages.get(id)).find(Boolean);
    const tied = layers.get(box.id)?.parameters.some(({ id }) => uses.get(id)!.length > 1);
    // With sizes and handles given, edges are drawn at once, and need no measuring.
    const geometry = {
      position: { x, y },
      width,
      height,
      measured: { width, height },
      handles: handlesOf(place),
    };
    return { id: box.id, type: 'box', ...geometry, data: { place, fault, tied, fate: fateOf(box, fates) } };
  });
}

export const BoxView = memo(function BoxView({ data, isConnectable }: NodeProps<BoxNode>): ReactElement {
  const { place, fault, tied } = data;
  const { box } = place;
  return (
    <div
      className={`layer ${kindOf(box)} ${fault ? 'faulty' : ''}`}
      title={fault ?? `${box.title}: ${box.caption}`}
    >
      <span className="layer-line layer-title">
        <span className="one-line">{box.title}</span>
        {fault && <TriangleAlert role="img" aria-label={fault} />}
      </span>
      <span className="layer-line muted">
        <span className="one-line">{box.caption}</span>
        {tied && <Link2 role="img" aria-label="Tied" />}
        {box.frozen && <Snowflake role="img" aria-label="Frozen" />}
      </span>
      <NodeFigure box={box} />
      {data.fate && <WeightsMark fate={data.fate} />}
      {handlesOf(place).map(({ id, type, position, y }) => {
        const inlet = type === 'target' ? box.inlets[Number(id)] : undefined;
        return (
          <Handle
            key={type + id}
            {...{ id, type, position, isConnectable }}
            className={inlet?.signal === '' ? 'open' : undefined}
            title={inlet?.name ?? `output of ${box.outlets[Number(id)]}`}
            style={{ top: y }}
          />
        );
      })}
    </div>
  );
});

function handlesOf({ box, width, height }: BoxPlace): NonNullable<BoxNode['handles']> {
  const side = (ports: readonly unknown[]): { id: string; y: number }[] =>
    ports.map((_, i) => ({ id: String(i), y: portY({ y: 0, height }, i, ports.length) }));
  return [
    ...side(box.inlets).map((port) => ({ ...port, type: 'target' as const, position: Position.Left, x: 0 })),
    ...side(box.outlets).map((port) => ({
      ...port,
      type: 'source' as const,
      position: Position.Right,
      x: width,
    })),
  ];
}

export function kindOf({ part }: Box): string {
  if (!part) return 'terminal';
  return part.type === 'graph' ? 'nested' : LAYERS[part.type].group;
}
