import { type ReactElement, useEffect, useState } from 'react';
import { messageOf } from '../../base/errors.ts';
import { formatBytes } from '../../base/units.ts';
import { Dialog } from '../controls/dialog.tsx';
import { FileButton } from '../controls/file-button.tsx';
import { Problem } from '../controls/problem.tsx';
import { isActive, useRun } from '../run/store.ts';
import { useProjectId } from './id.ts';
import { type Attempt, ProjectRow } from './project-row.tsx';
import { type Listing, listProjects } from './database.ts';
import { useProject } from './store.ts';
import { downloadProjectFile, linkToProject, newProject, openProjectFile } from './transfer.ts';

interface Status {
  readonly doing?: string;
  readonly problem?: string;
}

export default function ProjectsDialog({ onClose }: { onClose(): void }): ReactElement {
  const [stored, setStored] = useState<Stored>();
  const [status, setStatus] = useState<Status>({ doing: '' });
  const [link, setLink] = useState<{ address: string; copied: boolean }>();
  const training = useRun(isActive);

  const attempt: Attempt = (doing, work) => {
    setStatus({ doing });
    work().then(
      () => refresh(setStored, setStatus),
      (error: unknown) => refresh(setStored, setStatus, messageOf(error)),
    );
  };
  useEffect(() => void refresh(setStored, setStatus), []);
  const copyLink = async (): Promise<void> => {
    const address = await linkToProject();
    const copied = await navigator.clipboard?.writeText(address).then(
      () => true,
      () => false,
    );
    setLink({ address, copied });
  };

  const busy = status.doing !== undefined;
  const mayLeave = !busy && !training;
  return (
    <Dialog title="Projects" onClose={onClose}>
      <ul className="project-list" aria-label="Projects">
        {stored?.projects.map((listing) => (
          <ProjectRow key={listing.id} listing={listing} mayLeave={mayLeave} attempt={attempt} />
        ))}
      </ul>
      <div className="button-row project-actions">
        <button type="button" disabled={!mayLeave} onClick={() => attempt('', () => newProject())}>
          New project
        </button>
        <FileButton
          takes="zip"
          disabled={!mayLeave}
          onPick={([file]) => attempt(`Opening ${file.name}…`, () => openProjectFile(file))}
        >
          Open project file…
        </FileButton>
        <button
          type="button"
          aria-disabled={busy}
          onClick={() => busy || attempt('Packing the project…', downloadProjectFile)}
        >
          Download project file
        </button>
        <button type="button" onClick={() => attempt('', copyLink)}>
          Copy link
        </button>
      </div>
      {link && (
        <>
          <input
            type="text"
            aria-label="Link"
            readOnly
            value={link.address}
            onFocus={({ target }) => target.select()}
          />
          <p role="status">
            {link.copied ? 'Copied.' : 'Copy it from here.'} It holds the name, graph and settings, and
            nothing of your files.
          </p>
        </>
      )}
      <Problem message={status.problem} />
      <p className="muted" role="status">
        {status.doing ||
          (training ? 'Stop the run to open another project.' : stored && storageWords(stored))}
      </p>
    </Dialog>
  );
}

interface Stored {
  readonly projects: readonly Listing[];
  readonly estimate?: StorageEstimate;
  readonly persisted?: boolean;
}

async function refresh(
  show: (stored: Stored) => void,
  tell: (status: Status) => void,
  problem?: string,
): Promise<void> {
  try {
    const [estimate, persisted] = [await navigator.storage?.estimate(), await navigator.storage?.persisted()];
    show({ projects: withOpenProject(await listProjects()), estimate, persisted });
    tell({ problem });
  } catch (error) {
    tell({ problem: messageOf(error) });
  }
}

/** A project that has never been changed is not stored, and looking at the list must not store it. */
function withOpenProject(stored: Listing[]): Listing[] {
  const { id } = useProjectId.getState();
  if (stored.some((listing) => listing.id === id)) return stored;
  return [{ id, name: useProject.getState().name, savedAt: 0, runs: 0 }, ...stored];
}

function storageWords({ estimate: { usage = 0, quota = 0 } = {}, persisted }: Stored): string {
  const risk = persisted ? '' : ' The browser may clear it when the disk runs low.';
  return `Kept in this browser, where the studio takes ${formatBytes(usage)} of ${formatBytes(quota)}.${risk} A project file holds all but the files that you dropped.`;
}
