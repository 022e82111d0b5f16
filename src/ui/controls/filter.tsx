import type { ReactElement } from 'react';

interface Props {
  readonly value: string;
  readonly onChange: (value: string) => void;
  readonly placeholder?: string;
}

export function Filter({ value, onChange, placeholder = 'Filter' }: Props): ReactElement {
  return (
    <input
      type="text"
      aria-label="Filter"
      placeholder={placeholder}
      value={value}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}
