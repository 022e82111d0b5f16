import { node, press } from './support/graph.ts';
import { openSmall, startNote } from './support/runs.ts';
import { downloaded, expect, test } from './support/test.ts';

/** In the graph's own units, whatever the view. */
const placeOf = (page, id) =>
  node(page, id).evaluate(({ style }) => style.transform.match(/-?[\d.]+/g).map(Number));
const expectAt = (page, id, place) => expect.poll(() => placeOf(page, id)).toEqual(place);

async function drag({ mouse }, box, dx, dy) {
  const { x, y } = await box.boundingBox();
  await mouse.move(x + 40, y + 15);
  await mouse.down();
  await mouse.move(x + 40 + dx, y + 15 + dy, { steps: 8 });
  await mouse.up();
}

test('layers stay where they are dragged, at no cost to the run, until Tidy', async ({ studio, page }) => {
  await openSmall(studio, 1);
  await studio.train();
  await expect(studio.button('Tidy')).toBeDisabled();
  const [before, other, start] = [
    await placeOf(page, 'affine2'),
    await placeOf(page, 'scale'),
    await startNote(studio).innerText(),
  ];
  await drag(page, node(page, 'affine2'), -130, 60);
  await expect(studio.button('Tidy')).toBeEnabled();
  const dragged = await placeOf(page, 'affine2');
  expect(dragged[1] - before[1]).toBeGreaterThan(40);
  await expect(startNote(studio)).toHaveText(start);
  await expect(page.getByText('earlier settings')).toBeHidden();
  await studio.button('Undo').click();
  await expectAt(page, 'affine2', before);
  await studio.button('Redo').click();

  await node(page, 'affine2').click();
  await press(page, 'Alt+ArrowLeft');
  await studio.set('Name', 'scores');
  await page.setViewportSize({ width: 1100, height: 720 });
  await studio.reload();
  await expectAt(page, 'scores', [dragged[0] - 20, dragged[1]]);
  await expectAt(page, 'scale', other);

  await page.setViewportSize({ width: 1280, height: 720 });
  await studio.button('Tidy').click();
  await expectAt(page, 'scores', before);
  await studio.button('Undo').click();
  await expect(studio.button('Tidy')).toBeEnabled();
  await studio.set('Preset', 'switchboard');
  await expect(studio.button('Tidy')).toBeDisabled();
});

test('the graph is saved as SVG and as PNG', async ({ studio, page }) => {
  await studio.open();
  await drag(page, node(page, 'features'), -20, -40);
  const saved = async (format) => {
    await studio.button('Save as a picture').click();
    return downloaded(studio, `Save as ${format}`);
  };
  const [svg, png] = [await saved('SVG'), await saved('PNG')];
  expect([svg.name, png.name]).toEqual(['Demo.svg', 'Demo.png']);
  const names = await page
    .locator('.react-flow__node')
    .evaluateAll((nodes) => nodes.map(({ dataset }) => dataset.id));

  // The browser reads both back: the SVG as strict XML, the PNG as pixels.
  const read = await page.evaluate(
    async ([text, bytes]) => {
      const root = document.body.appendChild(
        new DOMParser().parseFromString(text, 'image/svg+xml').documentElement,
      );
      const [frame, all] = [root.viewBox.baseVal, root.getBBox()];
      const image = await createImageBitmap(new Blob([Uint8Array.from(bytes)]));
      const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
      context.drawImage(image, 0, 0);
      const pixels = new Uint32Array(context.getImageData(0, 0, image.width, image.height).data.buffer);
      return {
        words: Array.from(root.querySelectorAll('text'), ({ textContent }) => textContent),
        overhang: [all.width - frame.width, all.height - frame.height],
        scale: image.width / frame.width,
        hasAccent: pixels.includes(0xffdc5850),
      };
    },
    [svg.bytes.toString(), [...png.bytes]],
  );
  expect(read).toEqual({
    words: expect.arrayContaining([...names, 'Softmax CE', '143', '256', '39']),
    overhang: [0, 0],
    scale: 2,
    hasAccent: true,
  });
});
