import type { ReactElement } from 'react';

export function Meter({ label, share }: { label: string; share: number }): ReactElement {
  return <progress className="meter" aria-label={label} value={Number.isFinite(share) ? share : 0} />;
}
