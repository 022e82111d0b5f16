import { DEMO_DATA } from '../../src/data/demo.ts';
import { withPreset } from '../../src/train/presets.ts';

// The demo's small set, a part of which is split off for validation.
const files = DEMO_DATA.files.flatMap(
  (file) => ({ cv: [{ ...file, set: 'train' }], all: [file], train: [] })[file.set],
);
const base = withPreset({ data: { ...DEMO_DATA, files } }, 'quick', [32]);

/** Two epochs of a network with 32 hidden units. */
export const smallProject = ({ update = {}, schedule = {}, ...rest } = {}) => ({
  ...base,
  ...rest,
  update: { ...base.update, ...update },
  schedule: { ...base.schedule, epochs: 2, ...schedule },
});
