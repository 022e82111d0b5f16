import { inputsOf, outputsOf, withTensors, type Op, type Tensor } from '../backends/ops.ts';

/**
 * Lets a batch tensor take over the memory of an earlier one of its shape that nothing will read again. All the lists
 * that go through one sharer draw on the same memory, so none may count on what another left there.
 */
export class MemorySharer {
  readonly #slots = new Map<string, Tensor[]>();

  /** `kept` has memory of its own, for the host to read. */
  share(ops: readonly Op[], kept?: Tensor): Op[] {
    const lastUse = new Map<Tensor, number>();
    // In mixed precision a gemm's factor has an f16 copy, and a gradient's is scaled: each shares only with its like.
    const roles = new Map<Tensor, string>();
    ops.forEach((op, at) => {
      for (const tensor of tensorsIn(op)) lastUse.set(tensor, at);
      if (op.kind !== 'gemm') return;
      for (const side of ['a', 'b'] as const)
        roles.set(op[side], side === op.gradient ? 'gradient' : 'factor');
    });

    const slotOf = new Map<Tensor, Tensor>();
    const busy = new Set<Tensor>();
    const claim = (tensor: Tensor): Tensor => {
      const key = [tensor.axis, tensor.perFrame, tensor.cols, roles.get(tensor)].join();
      const slots = this.#slots.get(key) ?? [];
      const slot = slots.find((each) => !busy.has(each)) ?? { ...tensor };
      if (!slots.includes(slot)) this.#slots.set(key, [...slots, slot]);
      busy.add(slot);
      return slot;
    };
    return ops.map((op, at) => {
      const shared = tensorsIn(op).filter((tensor) => tensor.kind === 'batch' && tensor !== kept);
      for (const tensor of shared) if (!slotOf.has(tensor)) slotOf.set(tensor, claim(tensor));
      for (const tensor of shared) if (lastUse.get(tensor) === at) busy.delete(slotOf.get(tensor)!);
      return withTensors(op, (tensor) => slotOf.get(tensor) ?? tensor);
    });
  }
}

function tensorsIn(op: Op): Tensor[] {
  return [...inputsOf(op), ...outputsOf(op)];
}
