import { ImageDown } from 'lucide-react';
import { type ReactElement, useId } from 'react';
import { download } from '../../controls/download.ts';
import { useProject } from '../../project/store.ts';
import { showProblem } from '../../shell/notices.ts';
import type { Drawing } from '../layout/drawing.ts';
import { useAnalysis } from '../store.ts';

const LABEL = 'Save as a picture';

/** Of the whole open graph, however little of it is in view. */
export function PictureMenu({ drawing }: { drawing: Drawing }): ReactElement {
  const id = useId();
  const analysis = useAnalysis();
  const save = async (ending: 'svg' | 'png'): Promise<void> => {
    const { pngOf, svgOf } = await import('./picture.ts');
    const style = getComputedStyle(document.documentElement);
    const svg = svgOf(drawing, analysis, (colour) => style.getPropertyValue(`--${colour}`));
    download(
      ending === 'svg' ? new Blob([svg]) : await pngOf(svg),
      `${useProject.getState().name}.${ending}`,
    );
  };
  return (
    <>
      <button
        type="button"
        className="icon-button"
        aria-label={LABEL}
        title={LABEL}
        disabled={drawing.places.length === 0}
        popoverTarget={id}
      >
        <ImageDown />
      </button>
      <div id={id} className="menu" popover="auto">
        {(['svg', 'png'] as const).map((ending) => (
          <button
            key={ending}
            type="button"
            popoverTarget={id}
            onClick={() => save(ending).catch(showProblem)}
          >
            Save as {ending.toUpperCase()}
          </button>
        ))}
      </div>
    </>
  );
}
