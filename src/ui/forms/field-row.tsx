import { type ReactElement, type ReactNode, useId, useState } from 'react';
import { Select } from '../controls/select.tsx';
import { TextInput } from '../controls/text-input.tsx';
import { choicesOf, type Field, fromText, toText } from './fields.ts';

interface Props {
  readonly field: Field;
  readonly value: unknown;
  /** Gives the reason if the value is refused. */
  onChange(value: unknown): string | undefined;
  /** An icon button, which takes its room from the control. */
  readonly children?: ReactNode;
}

const CHOICE_NAMES = new Map<unknown, string>([
  [undefined, 'auto'],
  [true, 'on'],
  [false, 'off'],
]);

export function FieldRow({ field, value, onChange, children }: Props): ReactElement {
  const id = useId();
  const [refusal, setRefusal] = useState<string>();
  const change = (wanted: unknown, typed = toText(wanted)): void => {
    const reason = onChange(wanted);
    setRefusal(reason && `“${typed}” was not taken. ${reason}`);
  };
  return (
    <div className="field" title={field.description}>
      <label htmlFor={id}>{field.title}</label>
      <Control id={id} field={field} value={value} onChange={change} />
      {children}
      {refusal && (
        <p className="refusal" role="alert">
          {refusal}
        </p>
      )}
    </div>
  );
}

function Control(props: {
  id: string;
  field: Field;
  value: unknown;
  onChange(value: unknown, typed?: string): void;
}): ReactElement {
  const { id, field, value, onChange } = props;
  const common = { id, 'aria-description': field.description };
  if (field.schema.type === 'boolean' && !field.optional) {
    return <input {...common} type="checkbox" checked={value === true} onChange={() => onChange(!value)} />;
  }
  const choices = choicesOf(field);
  if (!choices) {
    const commit = (text: string): void => onChange(fromText(field, text), text.trim());
    const placeholder = String(field.schema.placeholder ?? (field.schema.type === 'array' ? 'none' : 'auto'));
    return <TextInput {...common} value={toText(value)} placeholder={placeholder} onCommit={commit} />;
  }
  const nameOf = (choice: unknown): string => CHOICE_NAMES.get(choice) ?? toText(choice);
  return <Select {...common} value={value} choices={choices} nameOf={nameOf} onChange={onChange} />;
}
