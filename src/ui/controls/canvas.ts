import { type RefObject, useEffect, useRef, useState } from 'react';
import { useTheme } from '../shell/theme.ts';

export interface Surface {
  readonly pen: CanvasRenderingContext2D;
  /** In CSS pixels, as the pen counts. */
  readonly width: number;
  readonly height: number;
  colour(variable: string): string;
}

/** For a canvas whose size the style sheet sets. It is painted at each render, and when its size or the theme changes. */
export function useCanvas(paint: (surface: Surface) => void): RefObject<HTMLCanvasElement | null> {
  const ref = useRef<HTMLCanvasElement>(null);
  const [, setSize] = useState<DOMRectReadOnly>();
  useTheme((theme) => theme.dark);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setSize(entry.contentRect));
    observer.observe(ref.current!);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    const canvas = ref.current!;
    const { clientWidth: width, clientHeight: height } = canvas;
    if (width === 0 || height === 0) return;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = canvas.getContext('2d')!;
    const style = getComputedStyle(canvas);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `10px ${style.fontFamily}`;
    pen.textBaseline = 'middle';
    paint({ pen, width, height, colour: (variable) => style.getPropertyValue(variable) });
  });
  return ref;
}

/** Draws a grid of strengths from 0 to 255 in one colour, stretched over a box. */
export function paintGrid(
  { pen }: Surface,
  colour: string,
  strengths: Uint8ClampedArray,
  columns: number,
  box: readonly [x: number, y: number, width: number, height: number],
): void {
  const rows = strengths.length / columns;
  const image = new ImageData(columns, rows);
  for (let i = 0; i < strengths.length; i++) image.data[4 * i + 3] = strengths[i];
  const sheet = new OffscreenCanvas(columns, rows).getContext('2d')!;
  sheet.putImageData(image, 0, 0);
  sheet.globalCompositeOperation = 'source-in';
  sheet.fillStyle = colour;
  sheet.fillRect(0, 0, columns, rows);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(sheet.canvas, ...box);
}
