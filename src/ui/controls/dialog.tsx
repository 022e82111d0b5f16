import { X } from 'lucide-react';
import { type ReactElement, type ReactNode, useEffect, useRef } from 'react';
import { IconButton } from './icon-button.tsx';

interface Props {
  readonly title: string;
  /** Should stop rendering the dialog. Escape calls it too. */
  onClose(): void;
  readonly children: ReactNode;
}

/** Modal for as long as it is rendered. */
export function Dialog({ title, onClose, children }: Props): ReactElement {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current!.showModal(), []);
  return (
    <dialog ref={dialog} className="dialog" aria-label={title} onClose={onClose}>
      <div className="dialog-title">
        <h2>{title}</h2>
        <IconButton icon={X} label="Close" onClick={() => dialog.current!.close()} />
      </div>
      <div className="dialog-body">{children}</div>
    </dialog>
  );
}
