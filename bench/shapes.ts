// The small net with one change at a time, on both back ends. Wasm's losses are a check on the GPU's kernels.
import { flopsPerFrame, NETS } from '../src/analysis/benchmark.ts';
import { checkLosses, describeFault, type Measure } from './race.ts';
import { formatFigure, printTable } from './report.ts';
import { VARIATIONS } from './step/variations.ts';

const DEVICES = ['wasm', 'webgpu'] as const;

export async function printShapes(measure: Measure): Promise<void> {
  const rows: string[][] = [];
  const plain: Partial<Record<(typeof DEVICES)[number], number>> = {};
  for (const variation of VARIATIONS) {
    const row = [variation.name];
    rows.push(row);
    try {
      const outcomes = [];
      for (const device of DEVICES) {
        const outcome = await measure({ library: 'Nerv Studio', device, net: 'small', variation });
        const gflops = (outcome.framesPerSecond * flopsPerFrame(variation.dims ?? NETS.small)) / 1e9;
        if (variation === VARIATIONS[0]) plain[device] = gflops;
        row.push(
          formatFigure(gflops),
          plain[device] ? `${Math.round((100 * gflops) / plain[device])} %` : '',
        );
        outcomes.push(outcome);
      }
      checkLosses(outcomes[1], outcomes[0]);
      row.push('agree');
    } catch (error) {
      row[1 + 2 * DEVICES.length] = describeFault(error);
    }
  }
  printTable(
    'Batches, widths, layers and update rules',
    'The small net in float32, with one change in each row. A layer follows or replaces each sigmoid. GFLOP/s counts only the work of the affine layers.',
    ['change', ...DEVICES.flatMap((device) => [`${device}, GFLOP/s`, 'of plain']), 'losses'],
    rows,
  );
}
