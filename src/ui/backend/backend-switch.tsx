import type { ReactElement } from 'react';
import { BACKEND_CHOICES } from '../../backends/backend.ts';
import { Select } from '../controls/select.tsx';
import { isActive, useRun } from '../run/store.ts';
import { BACKEND_NAMES, switchBackend, useBackend } from './store.ts';

export function BackendSwitch(): ReactElement {
  const { choice, info, problem } = useBackend();
  const active = useRun(isActive);
  return (
    <div className="backend">
      <label htmlFor="backend">Back end</label>
      <Select
        id="backend"
        value={choice}
        choices={BACKEND_CHOICES}
        nameOf={(value) => BACKEND_NAMES[value]}
        disabled={active}
        onChange={switchBackend}
      />
      <span className="one-line" data-testid="backend" title={problem ?? info?.reason}>
        {problem && <span className="refusal">{problem}</span>}
        {info && (
          <>
            {BACKEND_NAMES[info.kind]} · {info.device} <span className="muted">· {info.reason}</span>
          </>
        )}
      </span>
    </div>
  );
}
