import type { ReactElement } from 'react';
import { projectSchema } from '../../train/project.ts';
import { TextInput } from '../forms/text-input.tsx';
import { discardStoredProject, downloadStoredProject, useStorage } from './storage.ts';
import { useProject } from './store.ts';

const MAX_NAME = projectSchema.shape.name.unwrap().maxLength!;

export function ProjectName(): ReactElement {
  return (
    <TextInput
      className="project-name"
      aria-label="Project name"
      maxLength={MAX_NAME}
      value={useProject(({ name }) => name)}
      onCommit={(name) => name.trim() && useProject.setState({ name: name.trim().slice(0, MAX_NAME) })}
    />
  );
}

export function SaveState(): ReactElement {
  const state = useStorage(({ problem, writes }) => {
    if (problem) return 'Not saved';
    return writes > 0 ? 'Saving in this browser' : 'Saved in this browser';
  });
  return <span className="muted save-state">{state}</span>;
}

export function StorageBanner(): ReactElement | null {
  const problem = useStorage((storage) => storage.problem);
  const occupied = useStorage((storage) => storage.occupied);
  if (!problem) return null;
  return (
    <div className="callout warning" role="alert">
      <p>{problem}</p>
      <p>{occupied && 'It is left as it is. '}Changes that you make here are not saved.</p>
      {occupied && (
        <div className="button-row">
          <button type="button" onClick={downloadStoredProject}>
            Download it
          </button>
          <button
            type="button"
            onClick={() => confirm('Delete the stored project for good?') && discardStoredProject()}
          >
            Delete it
          </button>
        </div>
      )}
    </div>
  );
}
