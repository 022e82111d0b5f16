import { Download, Trash2 } from 'lucide-react';
import type { ReactElement } from 'react';
import { UserError } from '../../base/errors.ts';
import { counted } from '../../base/units.ts';
import { download } from '../controls/download.ts';
import { IconButton } from '../controls/icon-button.tsx';
import { useProjectId } from './id.ts';
import { deleteProject, type Listing, loadEntry } from './database.ts';
import { switchProject } from './storage.ts';

/** Does `work` for the dialog, which says what it is `doing`, and shows how it went. */
export type Attempt = (doing: string, work: () => Promise<unknown>) => void;

export function ProjectRow(props: { listing: Listing; mayLeave: boolean; attempt: Attempt }): ReactElement {
  const { listing, mayLeave, attempt } = props;
  const { id, name, savedAt, runs, problem } = listing;
  const open = useProjectId((project) => project.id === id);
  const saved = savedAt
    ? new Date(savedAt).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })
    : 'not saved until you change it';
  const openHere = async (): Promise<void> => {
    if ((await loadEntry(id)) === undefined)
      throw new UserError(`“${name}” has been deleted in another tab.`);
    switchProject(id);
  };
  const downloadEntry = async (): Promise<void> =>
    download(new Blob([JSON.stringify(await loadEntry(id), null, 2)]), `${name}.json`);
  const remove = async (): Promise<void> => {
    if (confirm(`Delete “${name}” and its runs for good?`)) await deleteProject(listing);
  };
  return (
    <li aria-label={name} aria-current={open}>
      <div>
        <strong className="one-line">{name}</strong>
        <span className={problem ? 'refusal' : 'muted'}>
          {problem ?? `${counted(runs, 'run')} · ${saved}`}
        </span>
      </div>
      {open && <span className="muted">open here</span>}
      {problem && (
        <IconButton icon={Download} label="Download it as it is" onClick={() => attempt('', downloadEntry)} />
      )}
      {!open && !problem && (
        <button type="button" disabled={!mayLeave} onClick={() => attempt('', openHere)}>
          Open
        </button>
      )}
      <IconButton icon={Trash2} label="Delete project" disabled={open} onClick={() => attempt('', remove)} />
    </li>
  );
}
