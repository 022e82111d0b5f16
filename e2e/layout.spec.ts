import { node } from './support/graph.ts';
import { openSmall } from './support/runs.ts';
import { expect, test } from './support/test.ts';

const WINDOWS = [
  { width: 1280, height: 720 },
  { width: 1024, height: 600 },
  { width: 800, height: 700 },
  { width: 390, height: 760 },
];
/** Their words must be read whole. Elsewhere a line may end in an ellipsis. */
const WHOLE = '.banners, .fault-bar, .run-figures, .run-buttons, .start-note, .chart';

/** The words and controls that lie on one another or are cut off, outside the graph's own drawing. */
function flawsOf(page) {
  return page.evaluate((whole) => {
    const SLACK = 1;
    const flaws = [];
    const pieces = [];
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
    for (let at; (at = walker.nextNode());) {
      const isText = at instanceof Text;
      const element = isText ? at.parentElement : at;
      if (isText ? !at.data.trim() : !at.matches('button, input, select, .canvas')) continue;
      if (!element.checkVisibility() || at.parentElement.closest('.canvas, .unseen, h1, select')) continue;
      const range = new Range();
      range.selectNode(at);
      const name = (isText ? at.data : at.ariaLabel || at.textContent || at.outerHTML).slice(0, 40);
      for (const rect of isText ? range.getClientRects() : [at.getBoundingClientRect()]) {
        let { left, right, top, bottom } = rect;
        // What a scroller hides can be scrolled to, so it is cut off only if nothing on the way scrolls.
        let scrolls = { x: false, y: false };
        for (let frame = at.parentElement; frame; frame = frame.parentElement) {
          const { overflowX, overflowY, textOverflow } = getComputedStyle(frame);
          if (overflowX === 'visible' && frame !== document.body) continue;
          const edge = frame.getBoundingClientRect();
          scrolls = { x: scrolls.x || overflowX === 'auto', y: scrolls.y || overflowY === 'auto' };
          const wide = !scrolls.x && (left < edge.left - SLACK || right > edge.right + SLACK);
          const high = !scrolls.y && (top < edge.top - SLACK || bottom > edge.bottom + SLACK);
          const excused = textOverflow === 'ellipsis' && !element.closest(whole);
          if (high || (wide && !excused)) flaws.push(`“${name}” is cut off`);
          [left, right] = [Math.max(left, edge.left), Math.min(right, edge.right)];
          [top, bottom] = [Math.max(top, edge.top), Math.min(bottom, edge.bottom)];
        }
        pieces.push({ at, name, left, right, top, bottom });
      }
    }
    for (const [i, a] of pieces.entries()) {
      for (const b of pieces.slice(i + 1)) {
        const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
        const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
        const together = a.at.contains(b.at) || a.at.parentElement?.matches('label:has(input)');
        if (across > SLACK && down > SLACK && !together) flaws.push(`“${a.name}” lies on “${b.name}”`);
      }
    }
    for (const frame of document.querySelectorAll('html, .workspace, .panel'))
      if (frame.scrollWidth > frame.clientWidth) flaws.push(`${frame.className} is wider than its room`);
    return flaws;
  }, WHOLE);
}

test('nothing overlaps or is cut off, in large windows and small', async ({ studio, page }) => {
  await openSmall(studio, 1);
  // A rate that takes as many digits as any.
  await studio.set('Schedule', 'halving');
  await studio.set('Learning rate', 0.00000123);
  await studio.train();
  await expect(page.getByTestId('Rate')).toHaveText('0.00000123');
  await node(page, 'affine2').click();
  await studio.set('Width', 10);
  await page.locator('.run-buttons .primary').click();
  await expect(studio.problem).toBeVisible();

  for (const size of WINDOWS) {
    await page.setViewportSize(size);
    for (const colorScheme of ['light', 'dark']) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: test.info().outputPath(`${size.width}-${colorScheme}.png`) });
    }
    const wanted = [
      studio.problem,
      page.getByTestId('fault').getByRole('button').first(),
      studio.field('Width'),
    ];
    for (const each of wanted) await expect(each).toBeInViewport({ ratio: 0.99 });
    await expect(node(page, 'affine2')).toBeInViewport({ ratio: 0.99 });
    await expect.poll(() => flawsOf(page), { message: `at ${size.width} px`, timeout: 10_000 }).toEqual([]);
  }
});
