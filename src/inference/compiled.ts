// A model that takes sound, as plain data. It runs without the graph, the layers and their schemas, which the runtime lacks.
import type { StreamProgram } from '../backends/wasm/stream.ts';
import { UserError } from '../base/errors.ts';
import type { Matrix } from '../base/matrix.ts';
import type { SoundFrontEnd } from '../data/audio/live.ts';
import type { Vocabulary } from '../data/text/vocabulary.ts';

/** What a model makes of sound: timed keywords, text, a class for each frame, or one for a whole clip. */
export type ModelTask = 'keywords' | 'transcripts' | 'frames' | 'clips';

export const DEFAULT_THRESHOLD = 0.5;

export interface CompiledModel {
  readonly task: ModelTask;
  readonly frontEnd: SoundFrontEnd;
  readonly classes: readonly string[];
  readonly threshold: number;
  readonly vocabulary?: Vocabulary;
  /** Its output is what a detector or a decoder takes, or else posteriors. */
  readonly program: StreamProgram;
  readonly parameters: ReadonlyMap<string, Matrix>;
}

const ABILITIES: Record<ModelTask, string> = {
  keywords: 'it detects keywords',
  transcripts: 'it transcribes speech',
  frames: 'it classifies frames',
  clips: 'it classifies whole clips',
};

/** For a model that was asked to do what only one of the `preset` can. */
export function unable(task: ModelTask, wanted: string, preset: string): UserError {
  return new UserError(
    `This model cannot ${wanted}: ${ABILITIES[task]}. Train one with the ${preset} preset.`,
  );
}
