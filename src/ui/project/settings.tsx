import type { ReactElement } from 'react';
import { describeCriterion } from '../../train/criterion.ts';
import { withFineTuningDefaults } from '../../train/fine-tuning.ts';
import { type Project, projectSchema } from '../../train/project.ts';
import { ComputeNotes } from '../backend/compute-notes.tsx';
import { Section } from '../controls/section.tsx';
import { type Field, fieldsOf } from '../forms/fields.ts';
import { SchemaForm } from '../forms/schema-form.tsx';
import { commit } from '../graph/history.ts';
import { LockedInRun } from '../run/locked-in-run.tsx';
import { useProject } from './store.ts';

const FIELDS = fieldsOf(projectSchema);
const fieldNamed = (key: keyof Project): Field => FIELDS.find((field) => field.key === key)!;
const [DATA, FRONT_END] = [fieldNamed('data'), fieldNamed('frontEnd')];

/**
 * Whatever has no place of its own in the page is a training setting, so a new one shows up unasked.
 * `start` is left out, for dropped models and recipes set it.
 */
const PLACED: readonly string[] = ['version', 'name', 'graph', 'start', DATA.key, FRONT_END.key];
const TRAINING = FIELDS.filter(({ key }) => !PLACED.includes(key));

export function TrainingSettings(): ReactElement {
  return (
    <LockedInRun>
      {TRAINING.filter(isGroup).map((group) => (
        <Section key={group.key} title={group.title} folded={group.key === 'augmentation'}>
          <ProjectForm fields={group.fields!} within={[group]} />
          {group.key === 'compute' && <ComputeNotes />}
        </Section>
      ))}
      <Section title="Run">
        <ProjectForm fields={TRAINING.filter((field) => !isGroup(field))} />
      </Section>
    </LockedInRun>
  );
}

export function DataSettings(): ReactElement {
  const fields = DATA.fields!.filter(({ key }) => key !== 'files');
  return (
    <>
      <ProjectForm fields={[FRONT_END]} />
      <Section title="Labels" folded>
        <ProjectForm fields={fields.filter((field) => !isGroup(field))} within={[DATA]} />
      </Section>
      <ProjectForm fields={fields.filter(isGroup)} within={[DATA]} />
    </>
  );
}

/** How transcripts become words, for the view that leaves out the rest of the front end. */
export function TextSettings(): ReactElement {
  return <ProjectForm fields={FRONT_END.fields!.filter(({ key }) => key === 'text')} within={[FRONT_END]} />;
}

function isGroup(field: Field): boolean {
  return field.fields !== undefined;
}

function ProjectForm(props: { fields: readonly Field[]; within?: readonly Field[] }): ReactElement {
  const project = useProject();
  return <SchemaForm {...props} schema={projectSchema} document={project} onChange={commitSettings} />;
}

function commitSettings(project: Project): void {
  const turnsToFineTuning =
    describeCriterion(project.criterion).fineTunes &&
    !describeCriterion(useProject.getState().criterion).fineTunes;
  const { graph: _, ...settings } = turnsToFineTuning ? withFineTuningDefaults(project) : project;
  commit(settings);
}
