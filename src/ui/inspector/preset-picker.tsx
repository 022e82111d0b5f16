import type { ReactElement } from 'react';
import { batchingSchema } from '../../data/config.ts';
import { type PresetName, PRESETS, withPreset } from '../../train/presets.ts';
import { openGraph } from '../graph/commands.ts';
import { commit } from '../graph/history.ts';
import { looksAlongTime } from '../graph/model/stack.ts';
import { level } from '../graph/store.ts';
import { useProject } from '../project/store.ts';

/** An action and not a setting: once applied, a preset is an ordinary project that may be edited further. */
export function PresetPicker(): ReactElement {
  return (
    <div
      className="field"
      title="Replaces the graph, the update rule and the schedule, and for a network that looks along time the batch size."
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
  const project = useProject.getState();
  // Steps of whole segments are larger than those of frames, and their size goes with their network.
  const { batchSize } = level().parts.some(looksAlongTime) ? batchingSchema.parse({}) : project.batching;
  const { graph, update, schedule, batching, start } = withPreset(
    { ...project, batching: { ...project.batching, batchSize } },
    name,
  );
  commit({ graph, update, schedule, batching, start });
  openGraph(undefined);
}
