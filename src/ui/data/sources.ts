// Adding and removing the user's files.
import { UserError } from '../../base/errors.ts';
import type { DroppedFile } from '../../data/drop/types.ts';
import type { UserFiles } from '../../worker/host/files.ts';
import { same } from '../project/changes.ts';
import { useJob } from '../project/job.ts';
import { MY_WORDS, nameAfter } from '../project/name.ts';
import { projectFileAmong } from '../project/recognise.ts';
import { clearProblem } from '../shell/notices.ts';
import type { Item } from './gather.ts';
import { CLIPS, isDropped, NO_INTAKE, pathOf, shelve, type Source, useIntake } from './intake.ts';
import { missingSources, openSources, setOpen, useAccess, whileListing } from './access.ts';
import { returnToDemo } from './roles.ts';

export function addItems(coming: Promise<Item[]> | Item[]): Promise<void> {
  clearProblem();
  return whileListing(async () => {
    const items = (await coming).filter(({ files }) => files.size > 0);
    if (items.length === 0)
      throw new UserError('There were no files in that. Add features and their labels.');
    const projectFile = await projectFileAmong(items);
    if (projectFile) return (await import('../project/transfer.ts')).openProjectFile(projectFile);
    const { sources: known, lastShelf, arrivals = [] } = useIntake.getState();
    const added = shelve(items, lastShelf, missingSources());
    const sources = new Map([...known, ...added].map((source) => [pathOf(source), source]));
    if (known.length === 0) nameAfter(items);
    useIntake.setState({
      sources: [...sources.values()],
      lastShelf: added.reduce((last, { shelf }) => Math.max(last, shelf), lastShelf),
      stale: true,
      arrivals: [...arrivals, ...added.filter(({ shelf }) => shelf > lastShelf).map(pathOf)],
    });
    openSources(added.map((source, i) => [source, items[i]]));
  });
}

/** The clips are one source, whose files come and go. */
export function setRecorded(files: UserFiles, recorded: readonly DroppedFile[]): Promise<void> {
  return whileListing(async () => {
    const { sources, recorded: before = [] } = useIntake.getState();
    if (!same(recorded, before)) {
      if (sources.length === 0) nameAfter([{ name: MY_WORDS, files }]);
      useJob.setState({ picked: 'keywords' });
      useIntake.setState({ sources: [CLIPS, ...sources.filter(isDropped)], recorded, stale: true });
    }
    if (files.size > 0) openSources([[CLIPS, { name: CLIPS.name, files }]]);
    else if (!useIntake.getState().sources.every(isDropped)) removeSources([CLIPS]);
  });
}

export function removeSources(unwanted: readonly Source[]): void {
  clearProblem();
  const gone = new Set(unwanted.map(pathOf));
  const sources = useIntake.getState().sources.filter((source) => !gone.has(pathOf(source)));
  if (sources.length === 0) returnToDemo();
  useIntake.setState(
    (intake) => (sources.length > 0 ? { ...intake, sources, stale: true } : NO_INTAKE),
    true,
  );
  setOpen(new Map([...useAccess.getState().open].filter(([path]) => !gone.has(path))));
}
