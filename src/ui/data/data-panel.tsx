import type { ReactElement } from 'react';
import { DEMO_CREDIT, isRecogniserDemo, RECOGNISER_DEMO_CREDIT } from '../../data/demo.ts';
import { CheckView } from '../check/check-view.tsx';
import { useCheck } from '../check/store.ts';
import { lazyView } from '../controls/lazy-view.tsx';
import { Section } from '../controls/section.tsx';
import { isPlain, useJob } from '../project/job.ts';
import { PresetNote } from '../project/preset-note.tsx';
import { DataSettings, TextSettings } from '../project/settings.tsx';
import { useProject } from '../project/store.ts';
import { LockedInRun } from '../run/locked-in-run.tsx';
import { DropZone } from './drop-zone.tsx';
import { FileList } from './file-list.tsx';
import { isDropped, useIntake } from './intake.ts';
import { PlanView } from './plan-view.tsx';
import { SourceList } from './source-list.tsx';

const ColumnsView = lazyView(() => import('./columns-view.tsx'));
const Openings = lazyView(() => import('./openings.tsx'));

export function DataPanel(): ReactElement {
  const demo = useIntake(({ sources }) => sources.length === 0);
  const offered = useIntake(({ offers, recipe }) =>
    Boolean(recipe ?? offers?.recipes[0] ?? offers?.models[0]),
  );
  const task = useJob((job) => job.task);
  const plain = useJob(isPlain);
  const onlyClips = useIntake(({ sources }) => !sources.some(isDropped));
  const empty = useProject(({ data }) => data.files.length === 0) && demo;
  const credit = useProject(({ data }) => (isRecogniserDemo(data) ? RECOGNISER_DEMO_CREDIT : DEMO_CREDIT));
  const tables = useCheck((check) => check.tables);
  return (
    <aside className="panel data-panel" aria-label="Data">
      <LockedInRun>
        <Section title="Data" note={demo && !empty && 'demo corpus'}>
          {demo ? empty || <p className="muted">{credit}</p> : <SourceList />}
          <DropZone task={task} />
          {plain && !onlyClips && <PresetNote />}
        </Section>
        {offered && <Openings />}
        <PlanView folded={onlyClips} />
        {tables.length > 0 && <ColumnsView tables={tables} />}
      </LockedInRun>
      {!empty && <CheckView brief={plain && onlyClips && !demo} />}
      <LockedInRun>
        {plain && task === 'transcripts' && <TextSettings />}
        {!(plain && onlyClips) && <FileList key={String(demo)} folded={demo} />}
        {!plain && <DataSettings />}
      </LockedInRun>
    </aside>
  );
}
