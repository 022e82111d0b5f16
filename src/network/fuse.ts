import { inputsOf, outputsOf, type MapOp, type Op, type Tensor } from '../backends/ops.ts';
import { MAX_EPILOGUE_OPERANDS, MAX_EPILOGUE, operandsOf } from '../backends/pointwise.ts';

/**
 * Folds each `map` into the op that makes its source, so that the source is never stored: bias and activation
 * into the forward gemm, the derivative into the backward gemm, the update into the gradient gemm.
 * `kept` stays, for the host to read.
 */
export function fuse(ops: readonly Op[], kept?: Tensor): Op[] {
  const readers = new Map<Tensor, number>();
  for (const tensor of ops.flatMap(inputsOf)) readers.set(tensor, (readers.get(tensor) ?? 0) + 1);

  const fused: Op[] = [];
  const lastWrite = new Map<Tensor, number>();
  const lastRead = new Map<Tensor, number>();
  const place = (op: Op, at: number): void => {
    fused[at] = op;
    for (const tensor of outputsOf(op)) lastWrite.set(tensor, at);
    for (const tensor of inputsOf(op)) lastRead.set(tensor, Math.max(at, lastRead.get(tensor) ?? at));
  };

  /** Fusing moves the map up to `at`. It may not pass, or join, an op that it depends on or would disturb. */
  const canMove = (map: MapOp, at: number): boolean => {
    const before = (uses: Map<Tensor, number>, tensor: Tensor): boolean => (uses.get(tensor) ?? -1) < at;
    return (
      operandsOf(map.epilogue).every((tensor) => before(lastWrite, tensor)) &&
      outputsOf(map).every((tensor) => before(lastWrite, tensor) && before(lastRead, tensor))
    );
  };

  const tryToFuse = (map: MapOp): boolean => {
    const at = lastWrite.get(map.source);
    if (at === undefined || readers.get(map.source) !== 1 || map.source === kept) return false;
    const maker = fused[at];
    if (!('epilogue' in maker) || !canMove(map, at)) return false;
    const epilogue = [...maker.epilogue, ...map.epilogue];
    if (epilogue.length > MAX_EPILOGUE || operandsOf(epilogue).length > MAX_EPILOGUE_OPERANDS) return false;
    place({ ...maker, epilogue, out: map.out }, at);
    return true;
  };

  for (const op of ops) {
    if (op.kind !== 'map' || !tryToFuse(op)) place(op, fused.length);
  }
  return fused;
}
