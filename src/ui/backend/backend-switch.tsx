import type { ReactElement } from 'react';
import { BACKEND_CHOICES } from '../../backends/backend.ts';
import { Select } from '../controls/select.tsx';
import { useProject } from '../project/store.ts';
import { isActive, useRun } from '../run/store.ts';
import { switchBackend, useBackend } from './store.ts';
import { BACKEND_NAMES, cardAdvice, describeBackend, kernelNames } from './describe.ts';

export function BackendSwitch(): ReactElement {
  const { choice, info: ready, problem } = useBackend();
  const active = useRun(isActive);
  // A run has kernels of its own, and may have had to leave a failed GPU.
  const run = useRun(({ phase, record }) => (phase === 'idle' || phase === 'starting' ? undefined : record));
  const planned = useProject((project) => project.compute);
  const [info, compute] = [run?.backend ?? ready, run?.project.compute ?? planned];
  const kernels = run && info?.kind === 'webgpu' && compute.kernels;
  const aside = kernels
    ? `Kernels: ${kernelNames(kernels)}`
    : info && (cardAdvice(info, navigator.userAgent) ?? info.reason);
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
      <span className="one-line" data-testid="backend" title={problem ?? aside}>
        {problem && <span className="refusal">{problem}</span>}
        {info && (
          <>
            {describeBackend(info, compute)} <span className="muted">· {aside}</span>
          </>
        )}
      </span>
    </div>
  );
}
