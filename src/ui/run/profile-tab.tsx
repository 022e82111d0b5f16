import type { ReactElement } from 'react';
import { sum } from '../../base/lists.ts';
import type { ProfileEntry } from '../../train/profile.ts';
import { Hint } from '../controls/hint.tsx';
import { Meter } from '../controls/meter.tsx';
import { useRun } from './store.ts';

export default function ProfileTab(): ReactElement {
  const profile = useRun((run) => run.record?.profile);
  if (!profile) {
    return (
      <Hint
        first="Let a run go to its end to see where its time goes."
        then="One training step is then timed, by layer and by kernel."
      />
    );
  }
  return (
    <div className="profile">
      <Times heading="Layer" entries={profile.byLayer} />
      <Times heading="Kernel" entries={profile.byOp} />
    </div>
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
