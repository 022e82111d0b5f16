import type { ReactElement } from 'react';
import type { Kernels } from '../../backends/backend.ts';
import { groupBy, sum } from '../../base/lists.ts';
import type { ProfileEntry } from '../../engine/profile.ts';
import type { Graph } from '../../network/graph.ts';
import { copiesIn } from '../../network/repeat.ts';
import { describeBackend } from '../backend/describe.ts';
import { Hint } from '../controls/hint.tsx';
import { Meter } from '../controls/meter.tsx';
import { useRun } from './store.ts';

export default function ProfileTab(): ReactElement {
  const record = useRun((run) => run.record);
  if (!record?.profile) {
    return (
      <Hint
        first="Let a run go to its end to see where its time goes."
        then="One training step is then timed, by layer and by kernel."
      />
    );
  }
  const { profile, backend, project } = record;
  const kernels = backend?.kind === 'webgpu' && project.compute.kernels;
  return (
    <>
      {backend && <p className="tool-row muted">Trained on {describeBackend(backend, project.compute)}</p>}
      <div className="profile">
        <Times heading="Layer" entries={withCopiesAdded(profile.byLayer, project.graph)} />
        <Times heading="Kernel" entries={profile.byOp} />
        {kernels && <TunedKernels {...kernels} />}
      </div>
    </>
  );
}

/** A row for each layer as the editor shows it. */
function withCopiesAdded(entries: readonly ProfileEntry[], graph: Graph): ProfileEntry[] {
  const originals = copiesIn(graph);
  return Array.from(
    groupBy(entries, ({ name }) => originals.get(name) ?? name),
    ([name, all]) => ({
      name: all.length > 1 ? `${name} × ${all.length}` : name,
      seconds: sum(all.map(({ seconds }) => seconds)),
    }),
  );
}

function TunedKernels({ gemms }: Kernels): ReactElement {
  return (
    <table className="rows" aria-label="Tuned kernels">
      <thead>
        <tr>
          <th scope="col">Matrix product</th>
          <th scope="col">The tuner’s choice</th>
        </tr>
      </thead>
      <tbody>
        {Object.entries(gemms).map(([shape, name]) => (
          <tr key={shape}>
            <th scope="row" title={shape}>
              {shape}
            </th>
            <td>{name}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Times({ heading, entries }: { heading: string; entries: readonly ProfileEntry[] }): ReactElement {
  const total = sum(entries.map(({ seconds }) => seconds));
  return (
    <table className="rows" aria-label={`Time by ${heading.toLowerCase()}`}>
      <thead>
        <tr>
          <th scope="col">{heading}</th>
          <th scope="col" className="number">
            ms a step
          </th>
          <th scope="col">Share</th>
        </tr>
      </thead>
      <tbody>
        {[...entries, { name: 'In all', seconds: total }].map(({ name, seconds }, row) => (
          <tr key={name}>
            <th scope="row" title={name}>
              {name}
            </th>
            <td className="number">{(1000 * seconds).toFixed(3)}</td>
            <td>{row < entries.length && <Meter label={name} share={seconds / total} />}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
