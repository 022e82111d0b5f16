import { ChevronRight } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';

interface Props {
  readonly title: string;
  /** Stands at the right of the title. */
  readonly note?: ReactNode;
  /** Whether it starts out closed. */
  readonly folded?: boolean;
  onToggle?(open: boolean): void;
  readonly children: ReactNode;
}

export function Section({ title, note, folded = false, onToggle, children }: Props): ReactElement {
  return (
    <details
      className="section"
      open={!folded}
      onToggle={({ currentTarget }) => onToggle?.(currentTarget.open)}
    >
      <summary>
        <ChevronRight className="chevron" />
        <span className="section-title">{title}</span>
        <span className="muted">{note}</span>
      </summary>
      <div className="section-body">{children}</div>
    </details>
  );
}
