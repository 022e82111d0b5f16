import type { ReactElement } from 'react';
import { BACKEND_CHOICES } from '../../backends/backend.ts';
import { Select } from '../controls/select.tsx';
import { isActive, useRun } from '../run/store.ts';
import { switchBackend, useBackend } from './store.ts';
import { BACKEND_NAMES } from './words.ts';

export function BackendSwitch(): ReactElement {
  const { choice, info: ready, problem } = useBackend();
  const active = useRun(isActive);
  // A run may have had to leave a failed GPU.
  const info =
    useRun(({ phase, record }) => phase !== 'idle' && phase !== 'starting' && record?.backend) || ready;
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
