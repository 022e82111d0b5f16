// A setting that cannot apply to the files is a mistake, in it or in them, and is never passed over.
import { UserError } from '../../base/errors.ts';
import { frontEndSchema } from '../config.ts';
import type { Format } from '../files/format.ts';
import { foldName } from '../importers/columns.ts';
import { NO_SPEAKERS } from '../importers/options.ts';
import { isDemo } from './audio.ts';
import { keylessFeatures } from './columns.ts';
import { NAMED_FILES } from './groupings.ts';
import { labelSource } from './labels.ts';
import { type Decision, OpenQuestions, valueAt } from './plan.ts';
import type { Planner } from './planner.ts';
import { speakerSource } from './speakers.ts';
import { countsSamples, hasTimedLabels, tiersOf, untimedFeatures } from './times.ts';

type Setting = keyof typeof frontEndSchema.shape;

export async function refuseIdleSettings(planner: Planner): Promise<void> {
  const { frontEnd, data } = planner;
  const has = (...formats: Format[]): boolean =>
    planner.features.some(({ format }) => formats.includes(format));
  const segments = data.files.find(({ role }) => role === 'segments');
  if (segments && !has('recording'))
    throw new UserError(
      `${segments.path} cuts up recordings, but the features are ready-made. Leave it out.`,
    );

  // A preset says how it would make features from recordings, and takes ready-made ones as they are.
  if (frontEnd.sliding && frontEnd.audio?.sampleRate === undefined && !has('recording') && !isDemo(planner))
    planner.set(['audio']);

  const [labels, speakers] = [labelSource(planner), speakerSource(planner)];
  /** For each setting, why it cannot apply. */
  const causes: Partial<Record<Setting, () => Promise<string | false | undefined>>> = {
    audio: async () => !has('recording') && !isDemo(planner) && 'there are no recordings',
    htk: async () => !has('htk') && 'there are no HTK features',
    labelFrom: async () =>
      has(...NAMED_FILES)
        ? labels && `the labels are ${labels}`
        : 'the utterances have no files of their own',
    speakerFrom: async () =>
      frontEnd.speakerFrom !== NO_SPEAKERS && speakers && `the speakers are ${speakers}`,
    gapLabel: async () =>
      frontEnd.text ? 'the labels are read as text' : !hasTimedLabels(planner) && 'no labels have times',
    tableRows: async () =>
      (await planner.once(keylessFeatures)).length === 0 && 'there is no table without keys',
    tier: async () => (await planner.once(tiersOf)).length === 0 && 'the labels have no tiers',
    framePeriod: async () =>
      untimedFeatures(planner).length === 0 && 'the features have a period of their own',
    labelRate: async () => !planner.labels.some(countsSamples) && 'no labels count samples',
  };
  const idle: Decision[] = [];
  const refuse = (path: string[], title: string, cause: string): void => {
    if (valueAt(planner.frontEnd, path) === undefined || planner.isRecorded(path)) return;
    const choices = [{ value: 'clear', label: 'Clear it', change: { path: ['frontEnd', ...path] } }];
    idle.push({ id: path.join('.'), title, text: `“${title}” cannot apply: ${cause}.`, choices });
  };
  for (const setting of Object.keys(causes) as Setting[]) {
    const cause = frontEnd[setting] !== undefined && (await causes[setting]!());
    if (cause) refuse([setting], frontEndSchema.shape[setting].meta()!.title!, cause);
  }
  const names = new Set(planner.tables.flatMap(({ columns }) => columns.map(({ name }) => foldName(name))));
  for (const name of Object.keys(frontEnd.columns ?? {}))
    if (!names.has(foldName(name)))
      refuse(['columns', name], 'Columns', `no table in use has a column "${name}"`);
  if (idle.length > 0) throw new OpenQuestions(idle);
}
