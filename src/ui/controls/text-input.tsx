import { type InputHTMLAttributes, type ReactElement, useState } from 'react';
import { holdPress } from './guards.ts';

interface Props extends Omit<InputHTMLAttributes<HTMLInputElement>, 'value'> {
  readonly value: string;
  onCommit(text: string): void;
}

/** Hands its text over on Enter or on leaving, and then shows the value in force. Escape gives the edit up. */
export function TextInput({ value, onCommit, ...rest }: Props): ReactElement {
  const [draft, setDraft] = useState<string>();
  const commit = (): void => {
    if (draft === undefined) return;
    // The new value may bring or remove a message, which moves what the user is about to click.
    holdPress();
    onCommit(draft);
    setDraft(undefined);
  };
  return (
    <input
      {...rest}
      type="text"
      spellCheck={false}
      autoComplete="off"
      data-settled={draft === undefined || undefined}
      value={draft ?? value}
      onChange={(event) => setDraft(event.target.value)}
      onBlur={commit}
      onKeyDown={({ key }) => {
        if (key === 'Enter') commit();
        if (key === 'Escape') setDraft(undefined);
      }}
    />
  );
}
