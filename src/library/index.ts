// What `import … from 'nerv-studio'` gives. It runs in Node.
export { UserError } from '../base/errors.ts';
export type { Matrix } from '../base/matrix.ts';
export type { DataReport } from '../data/check/report.ts';
export { type DataPlan, type Decision, OpenQuestions } from '../data/plan/plan.ts';
export type { EpochMetrics, TrainEvent } from '../train/events.ts';
export type { Model } from '../inference/model.ts';
export type { PresetName } from '../train/presets.ts';
export type { Project } from '../train/project.ts';
export { type AlignedRecording, ctmOf, textGridOf } from '../formats/alignments.ts';
export type { Transcript } from '../formats/transcripts/write.ts';
export type { RecogniserEvaluation } from '../inference/error-rates.ts';
export type { Evaluation } from '../inference/evaluate.ts';
export {
  align,
  type Alignment,
  type AlignOptions,
  type ApplyOptions,
  evaluate,
  type EvaluateOptions,
  transcribe,
} from './applying.ts';
export { readAlignments, readFeatures } from './archives.ts';
export { readModel, writeModel } from './models.ts';
export {
  check,
  createProject,
  type DataCheck,
  train,
  type ProjectOptions,
  type TrainOptions,
  type TrainResult,
} from './training.ts';
