import { type ReactElement, useMemo } from 'react';
import type { GraphFault } from '../../network/definition.ts';
import { useShape } from '../check/store.ts';
import { isActive, useRun } from '../run/store.ts';
import { focusCanvas } from './focus.ts';
import { tryEdit } from './history.ts';
import { fixFor } from './model/fixes.ts';
import { reveal, useAnalysis, useLevel } from './store.ts';

/** The first fault alone, since later ones often follow from it. */
export function FaultBar(): ReactElement | null {
  const [fault, ...others] = useAnalysis().faults;
  if (!fault) return null;
  const show = (): void => {
    if (fault.layer) reveal([fault.layer]);
    focusCanvas();
  };
  return (
    <div className="fault-bar" data-testid="fault">
      <button type="button" className="link" onClick={show}>
        {fault.message}
        {others.length > 0 && ` (${others.length} more)`}
      </button>
      <FixButton fault={fault} />
    </div>
  );
}

export function FixButton({ fault }: { fault: GraphFault }): ReactElement | null {
  const { parts } = useLevel();
  const shape = useShape()!;
  const locked = useRun(isActive);
  const fix = useMemo(() => fixFor(fault, parts, shape), [fault, parts, shape]);
  if (!fix) return null;
  const apply = (): void => {
    tryEdit(() => fix.parts);
    focusCanvas();
  };
  return (
    <button type="button" className="fix" disabled={locked} onClick={apply}>
      {fix.label}
    </button>
  );
}
