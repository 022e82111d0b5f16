import type { ReactElement } from 'react';
import { BACKEND_CHOICES, type BackendChoice } from '../../backends/backend.ts';
import { isActive, useRun } from '../run/store.ts';
import { clearProblem } from '../shell/notices.ts';
import { switchBackend, useBackend } from './store.ts';

const NAMES: Record<BackendChoice, string> = { auto: 'Auto', webgpu: 'WebGPU', wasm: 'wasm' };

export function BackendSwitch(): ReactElement {
  const { choice, info, problem } = useBackend();
  const active = useRun(isActive);
  return (
    <div className="backend">
      <label htmlFor="backend">Back end</label>
      <select
        id="backend"
        value={choice}
        disabled={active}
        onChange={({ target }) => {
          clearProblem();
          switchBackend(target.value as BackendChoice);
        }}
      >
        {BACKEND_CHOICES.map((value) => (
          <option key={value} value={value}>
            {NAMES[value]}
          </option>
        ))}
      </select>
      <span className="one-line" data-testid="backend" title={problem ?? info?.reason}>
        {problem && <span className="refusal">{problem}</span>}
        {info && (
          <>
            {NAMES[info.kind]} · {info.device} <span className="muted">· {info.reason}</span>
          </>
        )}
      </span>
    </div>
  );
}
