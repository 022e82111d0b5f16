// What the editor can do. The toolbar, the keys and the list of shortcuts all come from this table.
import { isActive, useRun } from '../run/store.ts';
import { focusField } from './focus.ts';
import { redo, tryEdit, undo, useHistory } from './history.ts';
import { connect, duplicate, group, remove, ungroup, withFrozen } from './model/edits.ts';
import { type Box, frozenAmong, type Inlet } from './model/view.ts';
import { isArranged, setPoints } from './places.ts';
import { looseSite, siteOn, sitesAround } from './sites.ts';
import { ask, type Level, level, reveal, select, selectedBoxes, useEditor } from './store.ts';

interface Context extends Level {
  /** Of the selected layers and nested graphs. */
  readonly ids: readonly string[];
  /** If just one is selected. */
  readonly box?: Box;
  readonly inlet?: Inlet;
  readonly frozen?: boolean;
}

export interface Command {
  readonly title: string;
  /** The first is the one that is shown. Ctrl stands for ⌘ too. */
  readonly keys: readonly string[];
  /** Whether it stays allowed during a run. */
  readonly harmless?: boolean;
  when?(context: Context): unknown;
  run(context: Context): void;
}

const someSelected = ({ ids }: Context): boolean => ids.length > 0;
const isNested = (box?: Box): boolean => box?.part?.type === 'graph';

export const COMMANDS = {
  add: { title: 'Add layer', keys: ['A'], run: (context) => openPalette(context, 'after') },
  branch: {
    title: 'Add a layer on a new branch',
    keys: ['B'],
    when: ({ box }) => box?.outlets.length,
    run: (context) => openPalette(context, 'branch'),
  },
  insert: {
    title: 'Insert a layer before',
    keys: ['I'],
    when: ({ box, inlet }) => inlet ?? box?.inlets.length,
    run: (context) => openPalette(context, 'before'),
  },
  connect: {
    title: 'Connect to…',
    keys: ['C'],
    when: ({ box }) => box?.outlets.length,
    run: ({ box }) => ask({ kind: 'connect', from: box! }),
  },
  duplicate: {
    title: 'Duplicate',
    keys: ['D'],
    when: someSelected,
    run: ({ ids }) => tryEdit((parts) => duplicate(parts, ids)),
  },
  remove: {
    title: 'Delete',
    keys: ['Delete', 'Backspace'],
    when: ({ ids, inlet }) => inlet ?? ids.length,
    run: removeSelection,
  },
  rename: { title: 'Rename', keys: ['F2'], when: ({ box }) => box?.part, run: () => focusField('name') },
  group: {
    title: 'Group',
    keys: ['G'],
    when: someSelected,
    run: ({ ids }) => tryEdit((parts) => group(parts, ids)),
  },
  ungroup: {
    title: 'Ungroup',
    keys: ['Shift+G'],
    when: ({ box }) => isNested(box),
    run: ({ box }) => tryEdit((parts) => ungroup(parts, box!.id)),
  },
  freeze: {
    title: 'Freeze or unfreeze',
    keys: ['Shift+F'],
    when: ({ frozen }) => frozen !== undefined,
    run: ({ ids, frozen }) => tryEdit((parts) => withFrozen(parts, ids, !frozen)),
  },
  tidy: { title: 'Tidy', keys: ['T'], harmless: true, when: isArranged, run: () => setPoints(new Map()) },
  open: {
    title: 'Open, or go to the options',
    keys: ['Enter'],
    harmless: true,
    when: ({ box }) => box?.part,
    run: ({ box }) => (isNested(box) ? openGraph(box!.id) : focusField('options')),
  },
  leave: {
    title: 'Deselect, and then fold',
    keys: ['Escape'],
    harmless: true,
    run: ({ scope, ids, box, inlet }) =>
      scope && !(ids.length || box || inlet) ? reveal([scope]) : select([]),
  },
  selectAll: {
    title: 'Select all',
    keys: ['Ctrl+A'],
    harmless: true,
    run: ({ boxes }) => select(boxes.map(({ id }) => id)),
  },
  undo: { title: 'Undo', keys: ['Ctrl+Z'], when: () => useHistory.getState().past.length, run: undo },
  redo: {
    title: 'Redo',
    keys: ['Ctrl+Shift+Z', 'Ctrl+Y'],
    when: () => useHistory.getState().future.length,
    run: redo,
  },
  find: { title: 'Find a layer', keys: ['F'], harmless: true, run: () => ask({ kind: 'find' }) },
  shortcuts: { title: 'Shortcuts', keys: ['?'], harmless: true, run: () => ask({ kind: 'shortcuts' }) },
} satisfies Record<string, Command>;

export function isAllowed({ harmless, when }: Command): boolean {
  return (harmless || !isActive(useRun.getState())) && (!when || Boolean(when(context())));
}

export function run(command: Command): void {
  if (isAllowed(command)) command.run(context());
}

/** As `Command.keys` has it. A sign such as ? needs Shift on some keyboards only, so there Shift does not count. */
export function chordOf(
  event: Pick<KeyboardEvent, 'key' | 'ctrlKey' | 'metaKey' | 'altKey' | 'shiftKey'>,
): string {
  const { key, ctrlKey, metaKey, altKey, shiftKey } = event;
  const name = key.length === 1 ? key.toUpperCase() : key;
  const shifted = shiftKey && /^[A-Z]/.test(name);
  return [(ctrlKey || metaKey) && 'Ctrl', altKey && 'Alt', shifted && 'Shift', name]
    .filter(Boolean)
    .join('+');
}

export function openGraph(scope: string | undefined): void {
  useEditor.setState({ scope });
  select([]);
}

function context(): Context {
  const { ids, inlet } = useEditor.getState();
  const boxes = selectedBoxes(level(), ids);
  const box = boxes.length === 1 ? boxes[0] : undefined;
  return {
    ...level(),
    ids: boxes.filter(({ part }) => part).map(({ id }) => id),
    box,
    inlet,
    frozen: frozenAmong(boxes),
  };
}

function openPalette(context: Context, first: 'after' | 'branch' | 'before'): void {
  const { box, inlet } = context;
  const around = box && sitesAround(context, box);
  const near = around ? [...new Set([...around[first], ...Object.values(around).flat()])] : [];
  ask({ kind: 'add', sites: [...(inlet ? [siteOn(context, inlet)] : near), looseSite(context)] });
}

/** The selection moves to what fed the first of them, so that the keyboard keeps its place. */
function removeSelection({ boxes, ids, inlet }: Context): void {
  if (inlet) return tryEdit((parts) => connect(parts, '', inlet.readers));
  const signal = boxes.find(({ id }) => ids.includes(id))!.inlets[0]?.signal;
  const before = boxes.find(({ outlets }) => outlets.includes(signal));
  tryEdit((parts) => ({ parts: remove(parts, ids), ids: before ? [before.id] : [] }));
}
