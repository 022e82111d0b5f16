import { type ReactElement, type ReactNode, useRef } from 'react';

const TAKES = {
  file: {},
  zip: { accept: '.zip' },
  files: { multiple: true },
  folder: { webkitdirectory: '' },
};

interface Props {
  readonly takes: keyof typeof TAKES;
  readonly disabled?: boolean;
  /** Gets one file at least. */
  onPick(files: File[]): void;
  readonly children: ReactNode;
}

/** Opens the browser's file picker. */
export function FileButton({ takes, disabled, onPick, children }: Props): ReactElement {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" disabled={disabled} onClick={() => input.current!.click()}>
        {children}
      </button>
      <input
        ref={input}
        type="file"
        hidden
        {...TAKES[takes]}
        onChange={({ target }) => {
          if (target.files!.length > 0) onPick([...target.files!]);
          // Otherwise choosing the same file again would be no change.
          target.value = '';
        }}
      />
    </>
  );
}
