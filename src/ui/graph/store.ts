import { useMemo } from 'react';
import { create } from 'zustand';
import { analyse, type Analysis, type Network, parametersOf } from '../../network/analyse.ts';
import { useCheck } from '../check/store.ts';
import { useProject } from '../project/store.ts';

export const useSelection = create<{ id?: string }>(() => ({}));

export function selectLayer(id: string | undefined): void {
  useSelection.setState({ id });
}

const UNKNOWN: Analysis = { layers: new Map(), faults: [] };

/** The graph's widths and faults. It is empty until the data has passed its check. */
export function useAnalysis(): Analysis {
  const graph = useProject((project) => project.graph);
  const shape = useCheck(({ result }) => result?.shape);
  return useMemo(() => (shape ? analyse(graph, shape) : UNKNOWN), [graph, shape]);
}

export function trainedValues(layers: Network): number {
  return parametersOf(layers).reduce(
    (sum, { role, rows, cols }) => sum + (role === 'constant' ? 0 : rows * cols),
    0,
  );
}
