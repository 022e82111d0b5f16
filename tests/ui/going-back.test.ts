import { expect, test } from 'vitest';
import { withEvent } from '../../src/worker/runs/record.ts';
import { runWith } from '../support/runs.ts';

test('a return to a checkpoint cuts back the curves, the epochs and the marks', () => {
  const run = runWith([3, 2, 1], { marks: [{ position: 1 }, { position: 2.5 }] });
  const back = withEvent(run, { ...run.latest, epoch: 2, fraction: 0.5, crossEntropy: 7 });
  expect(back.curves).toMatchObject({ position: [1, 1.5], trainCe: [3, 7], cvCe: [3, null] });
  expect(back.epochs.map(({ epoch }) => epoch)).toEqual([1]);
  expect(back.marks).toEqual([{ position: 1 }]);
});

test('an epoch that ends a second time is listed once', () => {
  const run = runWith([3, 2]);
  const again = withEvent(run, { ...run.epochs[1], cvCe: 1 });
  expect(again.epochs.map(({ cvCe }) => cvCe)).toEqual([3, 1]);
  expect(again.curves).toMatchObject({ position: [1, 2], trainCe: [3, 3], cvCe: [3, 1] });
});
