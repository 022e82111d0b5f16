import {
  ChevronRight,
  Copy,
  Group,
  Keyboard,
  type LucideIcon,
  Plus,
  Redo2,
  Search,
  Snowflake,
  Spline,
  Trash2,
  Undo2,
  Ungroup,
} from 'lucide-react';
import { Fragment, type ReactElement } from 'react';
import { isActive, useRun } from '../run/store.ts';
import { type Command, COMMANDS, isAllowed, run } from './commands.ts';
import { FigureChoice } from './figures/node-figure.tsx';
import { focusCanvas } from './focus.ts';
import { useHistory } from './history.ts';
import { ownersOf } from './model/parts.ts';
import { reveal, useEditor, useLevel } from './store.ts';

export function Toolbar(): ReactElement {
  // Whether a command is allowed depends on all of these.
  useLevel();
  useEditor();
  useHistory();
  useRun(isActive);
  const { add, connect, duplicate, group, ungroup, freeze, remove, undo, redo, find, shortcuts } = COMMANDS;
  return (
    <div className="graph-bar">
      <button type="button" {...propsOf(add)}>
        <Plus /> {add.title}
      </button>
      <div className="tools">
        {tool(connect, Spline)}
        {tool(duplicate, Copy)}
        {tool(group, Group)}
        {tool(ungroup, Ungroup)}
        {tool(freeze, Snowflake)}
        {tool(remove, Trash2)}
      </div>
      <div className="tools">
        {tool(undo, Undo2)}
        {tool(redo, Redo2)}
      </div>
      <FigureChoice />
      <div className="tools">
        {tool(find, Search)}
        {tool(shortcuts, Keyboard)}
      </div>
    </div>
  );
}

/** The way from the whole graph down to the nested one that is open. */
export function Trail(): ReactElement {
  const { parts, scope } = useLevel();
  const path = scope ? [...ownersOf(parts, scope), scope] : [];
  const fold = (id: string): void => {
    reveal([id]);
    focusCanvas();
  };
  return (
    <nav className="trail" aria-label="Nested graphs">
      {path.map((id, i) => (
        <Fragment key={id}>
          <button type="button" className="link" title={`Fold ${id}`} onClick={() => fold(id)}>
            {path[i - 1] ?? 'Graph'}
          </button>
          <ChevronRight className="muted" />
        </Fragment>
      ))}
      <span className="section-title one-line">{scope ?? 'Graph'}</span>
    </nav>
  );
}

export function tool(command: Command, Icon: LucideIcon): ReactElement {
  return (
    <button type="button" className="icon-button" aria-label={command.title} {...propsOf(command)}>
      <Icon />
    </button>
  );
}

function propsOf(command: Command): { title: string; disabled: boolean; onClick(): void } {
  return {
    title: `${command.title} (${command.keys[0]})`,
    disabled: !isAllowed(command),
    onClick() {
      focusCanvas();
      run(command);
    },
  };
}
