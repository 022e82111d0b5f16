import fc from 'fast-check';
import { expect, it } from 'vitest';
import { rowsOf, zeros } from '../../src/base/matrix.ts';
import { Random } from '../../src/base/random.ts';
import { LIVE_DELAY, LIVE_REACH, LiveTracer } from '../../src/inference/live-tracer.ts';
import { extended, partOf } from '../../src/inference/trace.ts';
import { Tracer } from '../../src/inference/tracer.ts';
import { distance } from '../data/support.ts';
import { classifying, modelFrom } from '../exchange/random-model.ts';
import { suiteBackend } from '../exchange/support.ts';

const backend = suiteBackend();
const LENGTH = 700;
const frames = zeros(2 + LENGTH + 1, 5);
new Random(1, 'frames').fillUniform(frames.data, -1, 1);

it.each([
  ['no layer along time', 0, [['top', 'affine', ['in'], { width: 8 }]]],
  [
    'strides and a window',
    60,
    [
      ['slow', 'convolution', ['in'], { width: 8, kernel: 5, stride: 3 }],
      ['wide', 'attention', ['slow'], { heads: 1, positions: 'relative', left: 7, right: 15 }],
      ['pooled', 'pooling', ['wide'], { window: 2 }],
      ['top', 'upsample', ['pooled']],
    ],
  ],
  ['an LSTM in both directions', LIVE_REACH, [['top', 'lstm', ['in'], { width: 4, direction: 'both' }]]],
])('a model with %s hears frames in any pieces as it does a recording', async (_, lookAhead, rows) => {
  const tracer = new Tracer(
    modelFrom([['in', 'features', [], { left: 2, right: 1 }], ...rows, ...classifying('top')]),
    backend(),
  );
  const whole = await tracer.trace(new Map([['main', frames]]));
  const property = fc.asyncProperty(
    fc.array(fc.nat(LENGTH), { maxLength: 60, size: 'max' }),
    async (cuts) => {
      const live = new LiveTracer(tracer, 'main');
      let [trace, first] = [undefined, 0];
      for (const end of [...cuts.sort((a, b) => a - b), LENGTH]) {
        trace = extended(
          trace,
          await live.add(rowsOf(frames, first, end > first ? end - first + 3 : 0)),
          LENGTH,
        );
        first = end;
        // Besides the delay, a twentieth of the frames that are held may wait.
        expect(end - trace.features.rows).toBeLessThanOrEqual(lookAhead && LIVE_DELAY + 25);
      }
      const settled = LENGTH - (lookAhead && lookAhead + 25);
      const [heard, recorded] = [trace, whole].map((each) => partOf(each, 0, settled));
      expect(heard.features).toEqual(recorded.features);
      expect(distance([...heard.posteriors], [...recorded.posteriors])).toBeLessThan(1e-6);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 6 });
});
