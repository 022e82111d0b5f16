import { FolderOpen, X } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { projectSchema } from '../../train/project.ts';
import { IconButton } from '../controls/icon-button.tsx';
import { lazyView } from '../controls/lazy-view.tsx';
import { TextInput } from '../controls/text-input.tsx';
import { replace } from '../graph/history.ts';
import { useClips } from '../record/store.ts';
import { unsavedRuns, useRun } from '../run/store.ts';
import { useStorage } from './storage.ts';
import { useProject } from './store.ts';

const MAX_NAME = projectSchema.shape.name.unwrap().maxLength!;
const UnsavedClips = lazyView(() => import('../record/unsaved-clips.tsx'));
const ProjectsDialog = lazyView(() => import('./projects-dialog.tsx'));

export function ProjectMenu(): ReactElement {
  const [listing, setListing] = useState(false);
  return (
    <div className="project-menu">
      <button type="button" aria-label="Projects" onClick={() => setListing(true)}>
        <FolderOpen /> <span className="wide-only">Projects</span>
      </button>
      <TextInput
        className="project-name"
        aria-label="Project name"
        maxLength={MAX_NAME}
        value={useProject(({ name }) => name)}
        onCommit={(name) => name.trim() && replace({ name: name.trim().slice(0, MAX_NAME) })}
      />
      {listing && <ProjectsDialog onClose={() => setListing(false)} />}
    </div>
  );
}

export function SaveState(): ReactElement {
  const unsaved = useRun((run) => unsavedRuns(run).length > 0);
  const unsavedClips = useClips((recorded) => recorded.unsaved);
  const changes = useRun(({ saving }) => saving);
  const state = useStorage(({ problem, writes }) => {
    if (problem || unsaved || unsavedClips) return 'Not saved';
    return writes + changes > 0 ? 'Saving in this browser' : 'Saved in this browser';
  });
  return <span className="muted save-state">{state}</span>;
}

export function StorageBanners(): ReactElement {
  const problem = useStorage((storage) => storage.problem);
  const notice = useStorage((storage) => storage.notice);
  const unsavedClips = useClips(({ unsaved }) => unsaved);
  return (
    <>
      {unsavedClips && <UnsavedClips />}
      {problem && (
        <div className="callout warning" role="alert">
          <p>{problem}</p>
          <p>Changes that you make here are not saved. Export what you want to keep.</p>
        </div>
      )}
      {notice && (
        <div className="callout warning banner" role="alert" data-testid="notice">
          <p>{notice}</p>
          <IconButton icon={X} label="Dismiss" onClick={() => useStorage.setState({ notice: undefined })} />
        </div>
      )}
    </>
  );
}
