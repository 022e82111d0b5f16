import { Handle, type Node, type NodeProps, Position } from '@xyflow/react';
import { TriangleAlert } from 'lucide-react';
import type { ReactElement } from 'react';
import type { Layer } from '../../network/graph.ts';
import { LAYERS } from '../../network/layers/index.ts';

export type LayerNode = Node<{ layer: Layer; fault?: string }, 'layer'>;

export function LayerBox({ data: { layer, fault } }: NodeProps<LayerNode>): ReactElement {
  const { title, group } = LAYERS[layer.type];
  return (
    <div className={`layer ${group} ${fault ? 'faulty' : ''}`} title={fault}>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <span className="layer-title">
        <span className="one-line">{title}</span>
        {fault && <TriangleAlert role="img" aria-label={fault} />}
      </span>
      <span className="muted one-line">{layer.id}</span>
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </div>
  );
}
