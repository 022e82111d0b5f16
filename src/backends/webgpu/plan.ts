// From a program to the kernels that run it.
import type { MixedPrecision } from '../backend.ts';
import { outputsOf, type Gemm, type Op, type Program, type Tensor } from '../ops.ts';
import type { Abilities } from './adapter.ts';
import type { GemmSetting } from './gemm.ts';
import { kernelOf, type Copy, type Kernel } from './kernel.ts';
import type { GpuTensor } from './layout.ts';
import { castTemplate, rescalingTemplate, templatesOf } from './templates.ts';
import type { Candidate } from './tilings.ts';

/** What WebGPU promises a kernel. */
const MAX_STORAGE_BUFFERS = 8;

export interface Plan<Item = Kernel> {
  /** For each op of each list. */
  readonly lists: ReadonlyMap<string, readonly (readonly Item[])[]>;
  /** For a tensor that has an f16 copy, what brings the copy up to date when the host has written it. */
  readonly casts: ReadonlyMap<Tensor, Item>;
}

/** A gemm, and whether its factors are f16. */
export interface Workload {
  readonly op: Gemm;
  readonly half: boolean;
}

export type Chooser = (workload: Workload, list: string) => Candidate;

export function planOf(
  program: Program,
  abilities: Abilities,
  choose: Chooser,
  mixed?: MixedPrecision,
): Plan {
  const copies = copiesOf(program, mixed);
  const partialSums = new Map<string, GpuTensor>();
  const cast = (out: Tensor, copy: Copy): Kernel => kernelOf(castTemplate(out), { out, copy }, abilities);

  const kernelsOf = (op: Op, setting: GemmSetting): Kernel[] => {
    const destination = { out: op.out, epilogue: 'epilogue' in op ? op.epilogue : undefined };
    const uncopied = new Set(outputsOf(op).filter((tensor) => setting.copies.has(tensor)));
    const kernels = templatesOf(op, setting).map((template) => {
      const copy = template.bypassesPut ? undefined : setting.copies.get(op.out);
      const kernel = kernelOf(template, { ...destination, copy }, abilities);
      if (kernel.bindings.length > MAX_STORAGE_BUFFERS) return kernelOf(template, destination, abilities);
      if (copy) uncopied.delete(op.out);
      return kernel;
    });
    return [...kernels, ...Array.from(uncopied, (tensor) => cast(tensor, setting.copies.get(tensor)!))];
  };

  /** A gemm in parts leaves its epilogue to the op that adds them up. Gemms take turns with the memory. */
  const cut = (op: Op, { candidateFor }: GemmSetting): Op[] => {
    if (op.kind !== 'gemm' || candidateFor(op).parts === 1) return [op];
    const wanted = { ...op.out, name: 'partial sums', parts: candidateFor(op).parts };
    const key = JSON.stringify(wanted);
    const sums = partialSums.get(key) ?? wanted;
    partialSums.set(key, sums);
    const { layer, epilogue, out } = op;
    return [
      { ...op, epilogue: [], out: sums },
      { kind: 'map', layer, source: sums, epilogue, out },
    ];
  };

  const lists = Object.entries(program).map(([name, ops]): [string, Kernel[][]] => {
    const half = mixed?.lists.includes(name) ?? false;
    const setting = {
      abilities,
      copies: half ? copies : new Map(),
      candidateFor: (op: Gemm) => choose({ op, half }, name),
    };
    const kernels = ops.map((op) => cut(op, setting).flatMap((part) => kernelsOf(part, setting)));
    if (mixed && half && ops.some(gradientOf)) {
      const { lossScale } = mixed;
      kernels.at(-1)!.push(kernelOf(rescalingTemplate(lossScale), { out: lossScale }, abilities));
    }
    return [name, kernels];
  });
  return {
    lists: new Map(lists),
    casts: new Map([...copies].map(([tensor, copy]) => [tensor, cast(tensor, copy)])),
  };
}

export function itemsOf<Item>({ lists, casts }: Plan<Item>): Item[] {
  return [...[...lists.values()].flat(2), ...casts.values()];
}

export function mapPlan<From, To>({ lists, casts }: Plan<From>, convert: (item: From) => To): Plan<To> {
  return {
    lists: new Map([...lists].map(([name, ops]) => [name, ops.map((items) => items.map(convert))])),
    casts: new Map([...casts].map(([tensor, item]) => [tensor, convert(item)])),
  };
}

function gradientOf(op: Op): Tensor | undefined {
  return op.kind === 'gemm' && op.gradient ? op[op.gradient] : undefined;
}

function copiesOf(program: Program, mixed?: MixedPrecision): Map<Tensor, Copy> {
  const copies = new Map<Tensor, Copy>();
  for (const op of mixed?.lists.flatMap((name) => program[name]) ?? []) {
    if (op.kind !== 'gemm') continue;
    for (const factor of [op.a, op.b]) {
      const lossScale = factor === gradientOf(op) ? mixed!.lossScale : undefined;
      copies.set(factor, { tensor: { ...factor, half: true }, lossScale });
    }
  }
  return copies;
}
