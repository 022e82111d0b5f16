import { Fragment, type ReactElement } from 'react';
import type { Comparison } from '../../inference/error-rates.ts';

/** The transcript, with each word that was missed struck out and each wrong one underlined after it. */
export function MarkedText({ reference, hypothesis, edits }: Comparison): ReactElement {
  let [r, h] = [0, 0];
  return (
    <span className="marked-text" dir="auto">
      {[...edits].map((edit, i) => {
        const said = edit === 'I' ? undefined : reference[r++];
        const heard = edit === 'D' ? undefined : hypothesis[h++];
        if (edit === '=') return `${said} `;
        return (
          <Fragment key={i}>
            {said && <del title={heard ? `Taken for ${heard}` : 'Missed'}>{said}</del>}{' '}
            {heard && <ins title={said ? `In place of ${said}` : 'Inserted'}>{heard}</ins>}{' '}
          </Fragment>
        );
      })}
    </span>
  );
}
