// Whom we race on WebGPU, and by how much we mean to win.
import type { RaceNet } from './nets.ts';
import type { Rival } from './race.ts';
import type { Adapter } from './step/adapter.ts';

/** On a GPU the target is twice the faster of the two, which is to say twice each. */
export function webPeers({ software }: Adapter): Rival[] {
  return [
    { library: 'jax-js', target: software ? 3.5 : 2 },
    { library: 'TF.js', target: software ? undefined : 2 },
  ];
}

/** Only the largest net keeps a GPU busy enough for these to have targets. */
export function gpuRivals(net: RaceNet): Rival[] {
  const [ofPyTorch, ofFloat32] = net === 'switchboard' ? [0.5, 1.5] : [];
  const library = 'Nerv Studio';
  return [
    { library: 'PyTorch', target: ofPyTorch },
    { library, flags: true },
    { library, flags: true, mixed: true, target: ofFloat32 },
  ];
}
