import { DeviceFault, messageOf, UserError } from '../../base/errors.ts';
import { formatBytes, roundUp } from '../../base/units.ts';
import { MAX_STEPS_PER_RUN, type Executor } from '../backend.ts';
import { copyRows, writeKnobs } from '../layout.ts';
import { liveRows, tensorsOf, type Knobs, type Op, type Program, type Tensor } from '../ops.ts';
import { bytesOf, strideOf } from './layout.ts';
import type { Compiled, Pipelines } from './pipelines.ts';

/** The distance between two steps' knobs: the alignment that WebGPU asks of a dynamic offset. */
const KNOB_BYTES = 256;
/** The most that WebGPU allows in a query set. */
const MAX_QUERIES = 4096;

interface Dispatch extends Compiled {
  readonly out: Tensor;
  readonly group: GPUBindGroup;
}

/** A program's buffers and bind groups, all made in advance. Many steps go in one submission. */
export class GpuExecutor implements Executor {
  readonly #device: GPUDevice;
  readonly #owned: GPUBuffer[] = [];
  readonly #buffers = new Map<Tensor, GPUBuffer>();
  readonly #lists = new Map<string, Dispatch[]>();
  readonly #knobs: GPUBuffer;
  readonly #knobsGroup: GPUBindGroup;
  readonly #knobValues = new DataView(new ArrayBuffer(MAX_STEPS_PER_RUN * KNOB_BYTES));
  /** The first fault in the work submitted so far. */
  #fault: Promise<GPUError | null> = Promise.resolve(null);

  static async load(device: GPUDevice, pipelines: Pipelines, program: Program): Promise<GpuExecutor> {
    const ops = Object.values(program).flat();
    const kernels = await Promise.all(ops.map((op) => pipelines.compile(op)));
    const executor = new GpuExecutor(
      device,
      pipelines,
      program,
      new Map(ops.map((op, i) => [op, kernels[i]])),
    );
    const fault = await executor.#fault;
    if (!fault) return executor;
    executor.dispose();
    if (!(fault instanceof GPUOutOfMemoryError)) throw failure(fault.message);
    const bytes = tensorsOf(program).reduce((sum, tensor) => sum + bytesOf(tensor), 0);
    throw new UserError(
      `The GPU has no room for the ${formatBytes(bytes)} needed. Use a smaller network or buffer.`,
    );
  }

  private constructor(device: GPUDevice, pipelines: Pipelines, program: Program, kernels: Map<Op, Compiled>) {
    this.#device = device;
    this.#knobs = this.#allocate(this.#knobValues.byteLength, GPUBufferUsage.UNIFORM);
    this.#knobsGroup = device.createBindGroup({
      layout: pipelines.knobsLayout,
      entries: [{ binding: 0, resource: { buffer: this.#knobs, size: KNOB_BYTES } }],
    });
    this.#guard(() => {
      for (const tensor of tensorsOf(program)) {
        this.#buffers.set(
          tensor,
          this.#allocate(bytesOf(tensor), GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC),
        );
      }
      for (const [name, ops] of Object.entries(program)) {
        this.#lists.set(
          name,
          ops.map((op) => this.#bind(kernels.get(op)!, op.out)),
        );
      }
    });
  }

  write(tensor: Tensor, values: Float32Array | Int32Array): void {
    const [stride, { cols }] = [strideOf(tensor), tensor];
    const rows = values.length / cols;
    const padded =
      values instanceof Int32Array || stride === cols
        ? values
        : copyRows(values, cols, new Float32Array(rows * stride), stride, { rows, cols });
    this.#guard(() => this.#upload(this.#buffers.get(tensor)!, padded));
  }

  clear(tensor: Tensor): void {
    this.#submit((encoder) => encoder.clearBuffer(this.#buffers.get(tensor)!));
  }

  async run(list: string, steps: readonly Knobs[]): Promise<void> {
    this.#setKnobs(steps);
    this.#submit((encoder) => {
      const pass = encoder.beginComputePass();
      steps.forEach(({ frames }, i) => this.#encode(pass, this.#lists.get(list)!, frames, i));
      pass.end();
    });
  }

  read(tensor: Tensor, firstRow = 0, rows = tensor.rows): Promise<Float32Array> {
    const [stride, { cols }] = [strideOf(tensor), tensor];
    return this.#download(this.#buffers.get(tensor)!, 4 * firstRow * stride, 4 * rows * stride, (bytes) =>
      copyRows(new Float32Array(bytes), stride, new Float32Array(rows * cols), cols, { rows, cols }),
    );
  }

  async time(list: string, knobs: Knobs): Promise<number[] | undefined> {
    const dispatches = this.#lists.get(list)!;
    const count = 2 * dispatches.length;
    if (!this.#device.features.has('timestamp-query') || count > MAX_QUERIES) return undefined;
    const querySet = this.#device.createQuerySet({ type: 'timestamp', count });
    const usage = GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC;
    const stamps = this.#device.createBuffer({ size: 8 * count, usage });
    this.#setKnobs([knobs]);
    this.#submit((encoder) => {
      dispatches.forEach((dispatch, i) => {
        const timestampWrites = {
          querySet,
          beginningOfPassWriteIndex: 2 * i,
          endOfPassWriteIndex: 2 * i + 1,
        };
        const pass = encoder.beginComputePass({ timestampWrites });
        this.#encode(pass, [dispatch], knobs.frames, 0);
        pass.end();
      });
      encoder.resolveQuerySet(querySet, 0, count, stamps, 0);
    });
    try {
      const times = await this.#download(stamps, 0, stamps.size, (bytes) => new BigInt64Array(bytes).slice());
      return dispatches.map((_, i) => Math.max(Number(times[2 * i + 1] - times[2 * i]), 0) / 1e9);
    } finally {
      stamps.destroy();
      querySet.destroy();
    }
  }

  dispose(): void {
    for (const buffer of this.#owned) buffer.destroy();
  }

  #bind(kernel: Compiled, out: Tensor): Dispatch {
    const constant = (values: Int32Array, usage: number): GPUBuffer =>
      this.#upload(this.#allocate(roundUp(values.byteLength, 16), usage), values);
    const buffers = [
      constant(kernel.shape, GPUBufferUsage.UNIFORM),
      ...kernel.bindings.map(({ data }) =>
        data instanceof Int32Array ? constant(data, GPUBufferUsage.STORAGE) : this.#buffers.get(data)!,
      ),
    ];
    const group = this.#device.createBindGroup({
      layout: kernel.pipeline.getBindGroupLayout(1),
      entries: buffers.map((buffer, binding) => ({ binding, resource: { buffer } })),
    });
    return { ...kernel, out, group };
  }

  #allocate(size: number, usage: number): GPUBuffer {
    const buffer = this.#device.createBuffer({ size, usage: usage | GPUBufferUsage.COPY_DST });
    this.#owned.push(buffer);
    return buffer;
  }

  #upload(buffer: GPUBuffer, values: ArrayBufferView): GPUBuffer {
    this.#device.queue.writeBuffer(buffer, 0, values.buffer, values.byteOffset, values.byteLength);
    return buffer;
  }

  async #download<T>(
    buffer: GPUBuffer,
    offset: number,
    size: number,
    copy: (bytes: ArrayBuffer) => T,
  ): Promise<T> {
    const staging = this.#device.createBuffer({
      size,
      usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
    });
    this.#submit((encoder) => encoder.copyBufferToBuffer(buffer, offset, staging, 0, size));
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

  #setKnobs(steps: readonly Knobs[]): void {
    steps.forEach((knobs, i) => writeKnobs(this.#knobValues, i * KNOB_BYTES, knobs));
    this.#upload(this.#knobs, new Uint8Array(this.#knobValues.buffer, 0, steps.length * KNOB_BYTES));
  }

  #encode(pass: GPUComputePassEncoder, dispatches: readonly Dispatch[], frames: number, step: number): void {
    pass.setBindGroup(0, this.#knobsGroup, [step * KNOB_BYTES]);
    for (const { pipeline, group, workgroups, out } of dispatches) {
      pass.setPipeline(pipeline);
      pass.setBindGroup(1, group);
      pass.dispatchWorkgroups(...workgroups(out.kind === 'table' ? frames : liveRows(out, frames)));
    }
  }

  #submit(encode: (encoder: GPUCommandEncoder) => void): void {
    this.#guard(() => {
      const encoder = this.#device.createCommandEncoder();
      encode(encoder);
      this.#device.queue.submit([encoder.finish()]);
    });
  }

  /** WebGPU skips faulty work in silence. This keeps the fault, for the next read to report. */
  #guard(work: () => void): void {
    this.#device.pushErrorScope('validation');
    this.#device.pushErrorScope('out-of-memory');
    work();
    const scopes = [this.#device.popErrorScope(), this.#device.popErrorScope()];
    // A scope is rejected only when the device is gone, which the read will find for itself.
    const faults = [this.#fault, ...scopes.map((scope) => scope.catch(() => null))];
    this.#fault = Promise.all(faults).then((all) => all.find(Boolean) ?? null);
  }
}

function failure(cause: string): DeviceFault {
  return new DeviceFault(`The GPU failed: ${cause.trim()}\nTry again, or choose the wasm back end.`);
}
