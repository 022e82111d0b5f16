import { DeviceFault, messageOf } from '../../base/errors.ts';

/** The most that WebGPU allows in a query set. */
const MAX_QUERIES = 4096;

/** A device's queue, which keeps the first fault in its work: WebGPU itself skips faulty work in silence. */
export class GuardedQueue {
  readonly #device: GPUDevice;
  #fault: Promise<GPUError | null> = Promise.resolve(null);

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  get fault(): Promise<GPUError | null> {
    return this.#fault;
  }

  guard<T>(work: () => T): T {
    this.#device.pushErrorScope('validation');
    this.#device.pushErrorScope('out-of-memory');
    const result = work();
    const scopes = [this.#device.popErrorScope(), this.#device.popErrorScope()];
    // A scope is rejected only when the device is gone, which a download will find for itself.
    const faults = [this.#fault, ...scopes.map((scope) => scope.catch(() => null))];
    this.#fault = Promise.all(faults).then((all) => all.find(Boolean) ?? null);
    return result;
  }

  submit(encode: (encoder: GPUCommandEncoder) => void): void {
    this.guard(() => {
      const encoder = this.#device.createCommandEncoder();
      encode(encoder);
      this.#device.queue.submit([encoder.finish()]);
    });
  }

  upload(buffer: GPUBuffer, { buffer: bytes, byteOffset, byteLength }: ArrayBufferView): void {
    this.guard(() => this.#device.queue.writeBuffer(buffer, 0, bytes, byteOffset, byteLength));
  }

  /** Rejects if any work so far has failed. The bytes last only as long as `copy`. */
  async download<T>(
    buffer: GPUBuffer,
    offset: number,
    size: number,
    copy: (bytes: ArrayBuffer) => T,
  ): Promise<T> {
    const staging = this.#device.createBuffer({
      size,
      usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
    });
    this.submit((encoder) => encoder.copyBufferToBuffer(buffer, offset, staging, 0, size));
    try {
      const [fault] = await Promise.all([this.#fault, staging.mapAsync(GPUMapMode.READ)]);
      if (fault) throw new Error(fault.message);
      return copy(staging.getMappedRange());
    } catch (error) {
      throw failure(messageOf(error));
    } finally {
      staging.destroy();
    }
  }

  /** Runs the passes and gives each one's seconds. Nothing, if the device has no clock. */
  async time(passes: readonly ((pass: GPUComputePassEncoder) => void)[]): Promise<number[] | undefined> {
    const count = 2 * passes.length;
    if (!this.#device.features.has('timestamp-query') || count > MAX_QUERIES) return undefined;
    const querySet = this.#device.createQuerySet({ type: 'timestamp', count });
    const usage = GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC;
    const stamps = this.#device.createBuffer({ size: 8 * count, usage });
    this.submit((encoder) => {
      passes.forEach((encode, i) => {
        const timestampWrites = {
          querySet,
          beginningOfPassWriteIndex: 2 * i,
          endOfPassWriteIndex: 2 * i + 1,
        };
        const pass = encoder.beginComputePass({ timestampWrites });
        encode(pass);
        pass.end();
      });
      encoder.resolveQuerySet(querySet, 0, count, stamps, 0);
    });
    try {
      const times = await this.download(stamps, 0, stamps.size, (bytes) => new BigInt64Array(bytes).slice());
      return passes.map((_, i) => Math.max(Number(times[2 * i + 1] - times[2 * i]), 0) / 1e9);
    } finally {
      stamps.destroy();
      querySet.destroy();
    }
  }
}

export function failure(cause: string): DeviceFault {
  const message = `The GPU failed: ${cause.trim()}\nTry again, or choose the wasm back end.`;
  return Object.assign(new DeviceFault(message), { cause: cause.trim() });
}
