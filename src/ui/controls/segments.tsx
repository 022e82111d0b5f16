import { type ReactElement, useId } from 'react';

interface Props<T> {
  readonly label: string;
  readonly choices: readonly T[];
  readonly value: T;
  onChange(value: NoInfer<T>): void;
}

/** A few choices side by side, of which one holds. */
export function Segments<T extends string>({ label, choices, value, onChange }: Props<T>): ReactElement {
  const name = useId();
  return (
    <div className="segments" role="radiogroup" aria-label={label}>
      {choices.map((choice) => (
        <label key={choice}>
          <input type="radio" name={name} checked={choice === value} onChange={() => onChange(choice)} />
          {choice}
        </label>
      ))}
    </div>
  );
}
