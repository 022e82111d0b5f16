import { z } from 'zod';
import type { BackendInfo } from '../backends/backend.ts';

export const PRECISIONS = ['float32', 'mixed'] as const;
export type Precision = (typeof PRECISIONS)[number];

/** How a run's arithmetic is done. */
export const computeSchema = z.strictObject({
  precision: z.enum(PRECISIONS).default('float32').meta({
    title: 'Precision',
    description:
      'Mixed multiplies f16 copies and adds in float32. It needs a GPU whose tensor cores WebGPU can reach.',
  }),
  /** The tuner's choices. A run records them, so that it can be resumed or repeated bit for bit. */
  kernels: z
    .strictObject({ adapter: z.string(), gemms: z.record(z.string(), z.string()) })
    .optional()
    .meta({ readOnly: true }),
});
export type Compute = z.infer<typeof computeSchema>;

/** A sentence for the user, if the back end cannot give the precision that was asked for. */
export function precisionNote({ precision }: Compute, { kind, half }: BackendInfo): string | undefined {
  if (precision === 'float32' || half) return undefined;
  const lack =
    kind === 'wasm' ? 'wasm has no f16' : 'This adapter offers no f16 tensor cores (subgroup matrices)';
  return `${lack}, so the run is in float32.`;
}
