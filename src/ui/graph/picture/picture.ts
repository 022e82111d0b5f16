// The graph as a file. It has only shapes, text and attributes, which every program that reads SVG knows. Nothing
// in it needs escaping: a layer's name has only letters, digits and underscores.
import { type BoxNode, kindOf, nodesOf } from '../canvas/box-node.tsx';
import { labeller, type SignalLabel } from '../figures/spans.ts';
import type { Drawing } from '../layout/drawing.ts';
import type { Wire } from '../layout/wires.ts';
import type { GraphState } from '../store.ts';

/** Gives the theme's colour of this name. */
type Palette = (name: string) => string;

const TONES: Partial<Record<string, string>> = {
  input: 'good',
  trained: 'accent',
  time: 'accent',
  activation: 'accent',
  criterion: 'cv',
  nested: 'muted',
};
const TEXT_INSET = 20;
/** Of the font's size, with some to spare, as the reader's font is not known. */
const LETTER_WIDTH = 0.6;
const PNG_SCALE = 2;
/** In pixels. A browser makes no canvas with two longer sides. */
const MAX_PNG_SIDE = 16_384;

export function svgOf(drawing: Drawing, analysis: GraphState, colour: Palette): string {
  const { x, y, width, height, places, wires } = drawing;
  const labelOf = labeller(analysis);
  const contents = [
    tag('rect', { x, y, width, height, fill: colour('panel') }),
    ...wires.map((wire) => wireOf(wire, labelOf(wire), colour)),
    ...nodesOf(places, analysis).map(({ data }) => boxOf(data, colour)),
  ];
  const frame = { width, height, viewBox: `${x} ${y} ${width} ${height}` };
  const font = { 'font-family': 'Inter, Helvetica, Arial, sans-serif', 'font-size': 11 };
  return tag('svg', { xmlns: 'http://www.w3.org/2000/svg', ...frame, ...font }, `\n${contents.join('\n')}\n`);
}

export async function pngOf(svg: string): Promise<Blob> {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const scale = Math.min(PNG_SCALE, MAX_PNG_SIDE / Math.max(image.width, image.height));
  const canvas = new OffscreenCanvas(image.width * scale, image.height * scale);
  canvas.getContext('2d')!.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

function wireOf({ start, end, path }: Wire, { width, rate }: SignalLabel, colour: Palette): string {
  return (
    tag('path', { d: path, fill: 'none', stroke: colour('muted') }) +
    tag('path', { d: `M${end.x} ${end.y}l-6 -3v6z`, fill: colour('muted') }) +
    tag('text', { x: start.x + 6, y: start.y - 5, fill: colour('text') }, String(width ?? '')) +
    (rate ? tag('text', { x: start.x + 6, y: start.y + 13, fill: colour('muted') }, rate.text) : '')
  );
}

function boxOf({ place, tied }: BoxNode['data'], colour: Palette): string {
  const { box, x, y, width, height } = place;
  const kind = kindOf(box);
  // A long name is set smaller, for in a picture nobody can point at it to read the rest.
  const line = (words: string, size: number, down: number, more: object): string => {
    const fitting = Math.min(size, (width - TEXT_INSET - 4) / (LETTER_WIDTH * words.length));
    return tag(
      'text',
      { x: TEXT_INSET, y: height / 2 + down, 'font-size': fitting.toFixed(1), ...more },
      words,
    );
  };
  const marks = [tied && 'tied', box.frozen && 'frozen'].filter(Boolean).join(', ');
  const [edge, tone] = [colour('strong-line'), colour(TONES[kind] ?? 'strong-line')];
  const contents = [
    tag('rect', { width, height, rx: 7, fill: colour('raised'), stroke: edge }),
    tag('rect', {
      x: 9,
      y: 10,
      width: 3,
      height: height - 20,
      fill: tone,
      opacity: kind === 'activation' ? 0.4 : 1,
    }),
    line(box.title, 12, -3, { fill: colour('text'), 'font-weight': 'bold' }),
    line(box.caption, 11, 12, { fill: colour('muted') }),
    marks && tag('text', { x: width - 4, y: -3, 'text-anchor': 'end', fill: colour('accent') }, marks),
  ];
  return tag('g', { transform: `translate(${x} ${y})` }, contents.join(''));
}

function tag(name: string, attributes: object, contents?: string): string {
  const opening = [name, ...Object.entries(attributes).map(([key, value]) => `${key}="${value}"`)].join(' ');
  return contents === undefined ? `<${opening}/>` : `<${opening}>${contents}</${name}>`;
}
