import { type ReactElement, type SelectHTMLAttributes, useId } from 'react';

interface Props<T> extends Omit<SelectHTMLAttributes<HTMLSelectElement>, 'value' | 'onChange'> {
  readonly value: T;
  readonly choices: readonly T[];
  nameOf?(choice: NoInfer<T>): string;
  onChange(value: NoInfer<T>): void;
}

/** No two choices may read alike as strings. */
export function Select<T>({ value, choices, nameOf = String, onChange, ...rest }: Props<T>): ReactElement {
  return (
    <select
      {...rest}
      value={String(value)}
      onChange={({ target }) => onChange(choices[target.selectedIndex])}
    >
      {choices.map((choice) => (
        <option key={String(choice)} value={String(choice)}>
          {nameOf(choice)}
        </option>
      ))}
    </select>
  );
}

/** A row of a form. */
export function SelectRow<T>({
  label,
  help,
  ...rest
}: Props<T> & { label: string; help?: string }): ReactElement {
  const id = useId();
  return (
    <div className="field" title={help}>
      <label htmlFor={id}>{label}</label>
      <Select id={id} aria-description={help} {...rest} />
    </div>
  );
}
