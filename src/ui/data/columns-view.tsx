// The first rows of each table, under the use of each column.
import { type ReactElement, useState } from 'react';
import { formatCount } from '../../base/units.ts';
import { COLUMN_USES } from '../../data/importers/options.ts';
import type { TablePlan } from '../../data/plan/plan.ts';
import { Section } from '../controls/section.tsx';
import { Select } from '../controls/select.tsx';
import { PathName } from './path-name.tsx';
import { changeSetting } from './roles.ts';

/** How many columns are drawn at first, and how many more at each click. */
const STEP = 40;

export default function ColumnsView({ tables }: { tables: readonly TablePlan[] }): ReactElement {
  return (
    <Section title="Columns">
      {tables.map((table) => (
        <Preview key={table.path} table={table} />
      ))}
    </Section>
  );
}

function Preview({ table: { path, columns, rows } }: { table: TablePlan }): ReactElement {
  const [count, setCount] = useState(STEP);
  const shown = columns.slice(0, count);
  return (
    <>
      <PathName path={path} />
      <div className="preview" tabIndex={0} role="group" aria-label={`First rows of ${path}`}>
        <table>
          <thead>
            <tr>
              {shown.map(({ name, use, reason, options }, i) => (
                <th key={i} scope="col" className={options ? 'doubted' : use} title={reason}>
                  {name}
                  <Select
                    aria-label={`Use of ${name}`}
                    value={options ? '?' : use}
                    choices={options ? ['?', ...COLUMN_USES] : COLUMN_USES}
                    onChange={(value) => changeSetting({ path: ['frontEnd', 'columns', name], value })}
                  />
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((cells, row) => (
              <tr key={row}>
                {shown.map(({ use }, i) => (
                  <td key={i} className={use}>
                    {cells[i]}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {columns.length > count && (
        <button type="button" className="link" onClick={() => setCount(count + STEP)}>
          {formatCount(columns.length - count)} more columns…
        </button>
      )}
    </>
  );
}
