import type { ReactElement } from 'react';
import { type PresetName, PRESETS } from '../../train/presets.ts';
import { openGraph } from '../graph/commands.ts';
import { commit } from '../graph/history.ts';
import { useJob } from '../project/job.ts';
import { presetSettings } from '../project/preset.ts';
import { useProject } from '../project/store.ts';

/** An action and not a setting: once applied, a preset is an ordinary project that may be edited further. */
export function PresetPicker(): ReactElement {
  return (
    <div
      className="field"
      title="Replaces the graph, the update rule, the schedule and the augmentation. Some bring their batch size and front end too."
    >
      <label htmlFor="preset">Preset</label>
      <select id="preset" value="" onChange={({ target }) => apply(target.value as PresetName)}>
        <option value="" disabled>
          Choose…
        </option>
        {Object.entries(PRESETS).map(([name, { title, description }]) => (
          <option key={name} value={name} title={description}>
            {title}
          </option>
        ))}
      </select>
    </div>
  );
}

function apply(name: PresetName): void {
  commit(presetSettings(useProject.getState(), name));
  useJob.setState({ ownNetwork: true });
  openGraph(undefined);
}
