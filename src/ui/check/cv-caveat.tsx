import type { ReactElement } from 'react';
import type { CvSpeakers } from '../../data/check/report.ts';
import { CV_CAVEATS } from '../../data/check/report-text.ts';

/** Stands beside a cv figure, if that may not hold for new speakers. */
export function CvCaveat({ speakers }: { speakers?: CvSpeakers }): ReactElement | undefined {
  const caveat = speakers && CV_CAVEATS[speakers];
  return (
    caveat && (
      <span className={`cv-caveat one-line ${speakers}`} title={caveat.long} data-testid="cv-caveat">
        {caveat.short}
      </span>
    )
  );
}
