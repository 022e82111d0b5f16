import { type ReactElement, useEffect, useState } from 'react';
import { messageOf } from '../../base/errors.ts';
import type { Choices } from '../../worker/models/choices.ts';
import { Dialog } from '../controls/dialog.tsx';
import { Problem } from '../controls/problem.tsx';
import { Segments } from '../controls/segments.tsx';
import { useRun } from '../run/store.ts';
import { currentSubject, jobOfRun } from '../run/subject.ts';
import { callWorker } from '../worker-client.ts';
import { CommandForm } from './command-form.tsx';
import { FormatForm } from './format-form.tsx';
import { ForwardForm } from './forward-form.tsx';

const PARTS = ['Model', 'Forward pass', 'Command line'] as const;

export default function ExportDialog({ onClose }: { onClose(): void }): ReactElement {
  const [id, name] = [useRun(({ record }) => record!.id), useRun(({ record }) => record!.name)];
  const [part, setPart] = useState<(typeof PARTS)[number]>('Model');
  const [choices, setChoices] = useState<Choices>();
  const [problem, setProblem] = useState<string>();
  useEffect(() => {
    callWorker((studio) => studio.models.choices(currentSubject(), jobOfRun())).then(setChoices, (error) =>
      setProblem(messageOf(error)),
    );
  }, [id]);
  return (
    <Dialog title={`Export ${name}`} onClose={onClose}>
      <Segments label="What to export" choices={PARTS} value={part} onChange={setPart} />
      <div className="export-form">
        <Problem message={problem} />
        {part === 'Model' && choices && <FormatForm formats={choices.formats} />}
        {part === 'Forward pass' && choices && <ForwardForm {...choices} />}
        {part === 'Command line' && <CommandForm />}
      </div>
    </Dialog>
  );
}
