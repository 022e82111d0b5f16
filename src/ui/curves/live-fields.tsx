import type { ReactElement } from 'react';
import { updateSchema } from '../../train/update-rule.ts';
import { FieldRow } from '../forms/field-row.tsx';
import { applies, edit, fieldsOf } from '../forms/fields.ts';
import { changeLive } from '../run/actions.ts';
import { useRun } from '../run/store.ts';

const FIELDS = fieldsOf(updateSchema);
const LIVE = [
  { key: 'learningRate', title: 'Live rate' },
  { key: 'momentum', title: 'Live momentum' },
] as const;

/** They change the run under way, and leave the project as it is. */
export function LiveFields(): ReactElement | undefined {
  const record = useRun((run) =>
    run.phase === 'running' || run.phase === 'paused' ? run.record : undefined,
  );
  if (!record) return undefined;
  const { update } = record.project;
  return (
    <div className="live-fields">
      {LIVE.map(({ key, title }) => {
        const field = FIELDS.find((candidate) => candidate.key === key)!;
        const value = record.marks.findLast((mark) => key in mark)?.[key] ?? update[key];
        const change = (typed: unknown): string | undefined => {
          // Left empty it returns to the run's own value: the schema's default may suit another rule.
          const result = edit(updateSchema, update, [field], typed ?? update[key]);
          if (result.refusal === undefined && result.document[key] !== value)
            changeLive({ [key]: result.document[key] });
          return result.refusal;
        };
        return (
          applies(update, [], FIELDS, field) && (
            <FieldRow key={key} field={{ ...field, title }} value={value} onChange={change} />
          )
        );
      })}
    </div>
  );
}
