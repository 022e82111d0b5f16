import type { ReactElement } from 'react';
import { formatCount } from '../../base/units.ts';
import type { Finding } from '../../data/check/report.ts';

const CASES_SHOWN = 2;

export function Findings({ findings }: { findings: readonly Finding[] }): ReactElement[] {
  return findings.map(({ kind, severity, set, title, remedy, count, cases }) => (
    <div key={`${set} ${kind}`} className={`callout ${severity}`} data-testid="finding">
      <strong>
        {set}: {title}
        {cases[0]?.key !== undefined && ` (${formatCount(count)})`}
      </strong>
      <Cases cases={cases.slice(0, CASES_SHOWN)} />
      {cases.length > CASES_SHOWN && (
        <details>
          <summary>
            {formatCount(count - CASES_SHOWN)} more
            {count > cases.length && `, of which ${formatCount(cases.length - CASES_SHOWN)} are listed`}
          </summary>
          <Cases cases={cases.slice(CASES_SHOWN)} />
        </details>
      )}
      <p>{remedy}</p>
    </div>
  ));
}

function Cases({ cases }: Pick<Finding, 'cases'>): ReactElement | null {
  const lines = cases.map(({ key, detail }) => [key, detail].filter(Boolean).join(': ')).filter(Boolean);
  return lines.length > 0 ? <p className="cases">{lines.join('\n')}</p> : null;
}
