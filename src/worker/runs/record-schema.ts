// What a run's record must look like when it comes from a file.
import { z } from 'zod';
import { CV_SPEAKERS } from '../../data/check/report.ts';
import { OUTCOMES } from './record.ts';

const number = z.number();
/** JSON has no infinity, which a clock that stood still can give. */
const speed = number.catch(0);
const column = z.array(number.nullable());
const times = z.array(z.object({ name: z.string(), seconds: number }));

const curves = z
  .object({
    position: z.array(number),
    trainCe: column,
    trainAccuracy: column,
    cvCe: column,
    cvAccuracy: column,
  })
  .catchall(column)
  .refine(
    (all) => Object.values(all).every(({ length }) => length === all.position.length),
    'columns differ in length',
  );

const epoch = z.looseObject({
  epoch: z.int(),
  frames: number,
  trainCe: number,
  trainAccuracy: number,
  cvCe: number.nullable(),
  cvAccuracy: number.nullable(),
  cvUtteranceAccuracy: number.optional(),
  cvSpeakers: z.enum(CV_SPEAKERS).optional(),
  framesPerSecond: speed,
  learningRate: number,
  accepted: z.boolean(),
});

const progress = z.looseObject({
  epoch: z.int(),
  fraction: number,
  step: number,
  crossEntropy: number,
  accuracy: number,
  framesPerSecond: speed,
  secondsLeft: speed,
  learningRate: number,
});

export const recordSchema = z.looseObject({
  name: z.string(),
  startedAt: number,
  /** It has a format of its own, for `parseProject`. */
  project: z.unknown(),
  dataIdentity: number.optional(),
  shape: z
    .object({ streams: z.array(z.object({ name: z.string(), width: z.int() })), classes: z.int() })
    .optional(),
  untrainable: z.array(z.string()).optional(),
  from: z.string().optional(),
  backend: z
    .looseObject({
      kind: z.enum(['webgpu', 'wasm']),
      device: z.string(),
      reason: z.string(),
      half: z.boolean().optional(),
    })
    .optional(),
  curves,
  epochs: z
    .array(epoch)
    .refine((all) => all.every((one, i) => one.epoch === i + 1), 'they do not count from 1'),
  marks: z.array(
    z.object({ position: number, learningRate: number.optional(), momentum: number.optional() }),
  ),
  latest: progress.optional(),
  profile: z.object({ byOp: times, byLayer: times }).optional(),
  validating: z.boolean(),
  outcome: z.enum(OUTCOMES).optional(),
});
