import type { LucideIcon } from 'lucide-react';
import type { ReactElement } from 'react';

interface Props {
  readonly icon: LucideIcon;
  readonly label: string;
  onClick(): void;
}

export function IconButton({ icon: Icon, label, onClick }: Props): ReactElement {
  return (
    <button type="button" className="icon-button" aria-label={label} title={label} onClick={() => onClick()}>
      <Icon />
    </button>
  );
}
