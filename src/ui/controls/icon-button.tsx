import type { LucideIcon } from 'lucide-react';
import type { ReactElement } from 'react';

interface Props {
  readonly icon: LucideIcon;
  readonly label: string;
  readonly disabled?: boolean;
  onClick(): void;
}

export function IconButton({ icon: Icon, label, disabled, onClick }: Props): ReactElement {
  return (
    <button
      type="button"
      className="icon-button"
      aria-label={label}
      title={label}
      disabled={disabled}
      onClick={() => onClick()}
    >
      <Icon />
    </button>
  );
}
