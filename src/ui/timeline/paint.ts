// Features, labels and posteriors on one time axis.
import type { Matrix } from '../../base/matrix.ts';
import type { Cell } from '../../inference/results.ts';
import { RANKS } from '../../inference/trace.ts';
import type { Example } from '../../worker/models/example.ts';
import { paintGrid, type Surface } from '../controls/canvas.ts';

const STRIP = 16;
export const AXIS = 14;
/** A feature this many standard deviations from its mean has full strength, or none. */
const SPREAD = 2.2;

export interface View {
  readonly framePixels: number;
  /** How far it is scrolled, in pixels. */
  readonly offset: number;
}

export interface Scene extends View {
  readonly example: Example;
  nameOf(id: number): string;
  /** Its frames are pointed out. */
  readonly marked?: Partial<Cell>;
}

/** Frames `first` to `end` − 1. */
interface Span {
  readonly first: number;
  readonly end: number;
}

export function isMarked(
  { labels, classes }: Example,
  marked: Partial<Cell> | undefined,
  t: number,
): boolean {
  return (
    marked !== undefined &&
    labels?.[t] === marked.label &&
    (marked.guess ?? classes[RANKS * t]) === classes[RANKS * t]
  );
}

export function paintTimeline(surface: Surface, scene: Scene): void {
  const { pen, height } = surface;
  const { example, offset } = scene;
  const { labels, classes, features } = example;
  const span = spanIn(surface, scene, features.rows);
  if (span.end <= span.first) return;
  const room = height - AXIS - STRIP * (labels ? 2 : 1);
  const featuresEnd = Math.round(0.42 * room);
  const bottom = height - AXIS - STRIP;
  pen.translate(-offset, 0);
  pen.textAlign = 'center';
  paintFeatures(surface, scene, features, span, featuresEnd);
  if (labels) paintStrip(surface, scene, span, featuresEnd, (t) => labels[t]);
  paintPosteriors(surface, scene, span, bottom, room - featuresEnd - 3);
  paintStrip(surface, scene, span, bottom, (t) => classes[RANKS * t]);
  paintAxis(surface, scene, example.period, span);
}

/** The frames that can be seen. */
export function spanIn({ width }: Surface, { framePixels, offset }: View, frames: number): Span {
  return {
    first: Math.floor(offset / framePixels),
    end: Math.min(frames, Math.ceil((offset + width) / framePixels)),
  };
}

export function paintFeatures(
  surface: Surface,
  { framePixels }: View,
  features: Matrix,
  span: Span,
  height: number,
): void {
  const length = span.end - span.first;
  const box = [span.first * framePixels, 0, length * framePixels, height] as const;
  paintGrid(surface, surface.colour('--muted'), strengthsOf(features, span), length, box);
}

/** Each column is scaled by its own mean and deviation. The first is at the bottom. */
function strengthsOf({ cols, data }: Matrix, { first, end }: Span): Uint8ClampedArray {
  const length = end - first;
  const strengths = new Uint8ClampedArray(length * cols);
  for (let c = 0; c < cols; c++) {
    const values = Float32Array.from({ length }, (_, t) => data[(first + t) * cols + c]);
    const mean = values.reduce((sum, value) => sum + value, 0) / length;
    const deviation = Math.sqrt(values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / length) || 1;
    strengths.set(
      values.map((value) => 128 * (1 + (value - mean) / (SPREAD * deviation))),
      (cols - 1 - c) * length,
    );
  }
  return strengths;
}

/** A bar for each of a frame's likeliest classes, one on the other: orange where the labels say otherwise. */
function paintPosteriors(
  { pen, colour }: Surface,
  scene: Scene,
  span: Span,
  bottom: number,
  height: number,
): void {
  const { example, framePixels, marked } = scene;
  const { labels, classes, posteriors } = example;
  const [right, wrong, plain] = ['--accent', '--cv', '--text'].map(colour);
  for (let t = span.first; t < span.end; t++) {
    const x = Math.round(t * framePixels);
    const width = Math.round((t + 1) * framePixels) - x;
    for (let rank = 0, y = bottom; rank < RANKS; rank++) {
      const at = RANKS * t + rank;
      const agrees = !labels || labels[t] < 0 || labels[t] === classes[at];
      pen.fillStyle = agrees ? right : wrong;
      pen.globalAlpha = rank === 0 ? 0.85 : labels && agrees ? 0.5 : 0.25 / rank;
      y -= posteriors[at] * height;
      pen.fillRect(x, y, width, posteriors[at] * height);
    }
    pen.globalAlpha = 1;
    pen.fillStyle = plain;
    if (isMarked(example, marked, t)) pen.fillRect(x, bottom - height - 3, width, 3);
  }
}

/** Runs of one class, each with its name if that fits. */
function paintStrip(
  { pen, colour }: Surface,
  scene: Scene,
  span: Span,
  top: number,
  classAt: (t: number) => number,
): void {
  const [well, text] = ['--well', '--text'].map(colour);
  for (let first = span.first, end = first; first < span.end; first = end) {
    while (end < span.end && classAt(end) === classAt(first)) end++;
    if (classAt(first) < 0) continue;
    const [x, width] = [first * scene.framePixels, (end - first) * scene.framePixels];
    const name = scene.nameOf(classAt(first));
    pen.fillStyle = well;
    pen.fillRect(x + 0.5, top + 1, width - 1, STRIP - 2);
    pen.fillStyle = text;
    if (0.7 * pen.measureText(name).width < width - 1)
      pen.fillText(name, x + width / 2, top + STRIP / 2 + 0.5, width - 1);
  }
}

/** The first frame is at `origin` seconds. */
export function paintAxis(
  { pen, height, colour }: Surface,
  { framePixels }: View,
  period: number,
  span: Span,
  origin = 0,
): void {
  const perSecond = framePixels / period;
  const step = [0.01, 0.1, 0.5, 1, 5, 30].find((seconds) => seconds * perSecond > 50) ?? 300;
  pen.fillStyle = colour('--muted');
  pen.textAlign = 'left';
  for (
    let tick = Math.floor((origin + span.first * period) / step);
    tick * step < origin + span.end * period;
    tick++
  ) {
    const x = Math.round((tick * step - origin) * perSecond);
    pen.fillRect(x, height - AXIS, 1, 4);
    pen.fillText(`${Number((tick * step).toFixed(2))} s`, x + 3, height - AXIS / 2 + 1);
  }
}
