import type { ReactElement } from 'react';
import { Dialog } from '../../controls/dialog.tsx';
import { VIEW_ACTIONS } from '../canvas/viewport.ts';
import { COMMANDS } from '../commands.ts';

const ROWS = [
  { title: 'Select a layer', keys: ['← → ↑ ↓'] },
  { title: 'Select more', keys: ['Shift+→'] },
  { title: 'Move the selection', keys: ['Alt+→'] },
  ...Object.values(COMMANDS),
  ...VIEW_ACTIONS,
];

export function Shortcuts({ onClose }: { onClose(): void }): ReactElement {
  return (
    <Dialog title="Shortcuts" onClose={onClose}>
      <p className="muted">
        They act while the graph has the focus. Escape leads back to it from a layer's options.
      </p>
      <dl className="facts shortcuts">
        {ROWS.map(({ title, keys }) => (
          <div key={title}>
            <dt>{title}</dt>
            <dd>
              <kbd>{keys[0]}</kbd>
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
