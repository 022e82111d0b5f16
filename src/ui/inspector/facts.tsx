import type { ReactElement } from 'react';
import type { Figure } from '../graph/figures/figures.ts';

/** A row for each of the figures that the source has. */
export function Facts<Source>(props: { figures: Record<string, Figure<Source>>; of?: Source }): ReactElement {
  const { figures, of: source } = props;
  return (
    <dl className="facts">
      {Object.values(figures).map(({ title, help, text }) => {
        const value = source && text(source);
        return value ? (
          <div key={title} title={help}>
            <dt>{title}</dt>
            <dd>{value}</dd>
          </div>
        ) : null;
      })}
    </dl>
  );
}
