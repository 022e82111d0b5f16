import type { ReactElement } from 'react';
import { type PresetName, PRESETS, withPreset } from '../../train/presets.ts';
import { openGraph } from '../graph/commands.ts';
import { commit } from '../graph/history.ts';
import { useProject } from '../project/store.ts';

/** An action and not a setting: once applied, a preset is an ordinary project that may be edited further. */
export function PresetPicker(): ReactElement {
  return (
    <div className="field" title="Replaces the graph, the update rule and the schedule.">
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
  const { graph, update, schedule, batching, start } = withPreset(useProject.getState(), name);
  commit({ graph, update, schedule, batching, start });
  openGraph(undefined);
}
