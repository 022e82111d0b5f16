import { messageOf, UserError } from '../../base/errors.ts';
import { formatBytes, roundUp } from '../../base/units.ts';
import { MAX_STEPS_PER_RUN, type Executor } from '../backend.ts';
import { copyRows } from '../layout.ts';
import { tensorsOf, type Knobs, type Op, type Program, type Tensor } from '../ops.ts';
import { bytesOf, strideOf } from './layout.ts';
import type { Compiled, Pipelines } from './pipelines.ts';

/** The distance between two steps' knobs: the alignment that WebGPU asks of a dynamic offset. */
const KNOB_BYTES = 256;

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
    steps.forEach((knobs, i) => this.#setKnobs(i * KNOB_BYTES, knobs));
    this.#upload(this.#knobs, new Uint8Array(this.#knobValues.buffer, 0, steps.length * KNOB_BYTES));
    this.#submit((encoder) => {
      const pass = encoder.beginComputePass();
      steps.forEach(({ rows }, i) => {
        pass.setBindGroup(0, this.#knobsGroup, [i * KNOB_BYTES]);
        for (const { pipeline, group, workgroups, out } of this.#lists.get(list)!) {
          pass.setPipeline(pipeline);
          pass.setBindGroup(1, group);
          pass.dispatchWorkgroups(...workgroups(out.kind === 'batch' ? rows : out.rows));
        }
      });
      pass.end();
    });
  }

  async read(tensor: Tensor, firstRow = 0, rows = tensor.rows): Promise<Float32Array> {
    const [stride, { cols }] = [strideOf(tensor), tensor];
    const size = 4 * rows * stride;
    const staging = this.#device.createBuffer({
      size,
      usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
    });
    this.#submit((encoder) =>
      encoder.copyBufferToBuffer(this.#buffers.get(tensor)!, 4 * firstRow * stride, staging, 0, size),
    );
    try {
      const [fault] = await Promise.all([this.#fault, staging.mapAsync(GPUMapMode.READ)]);
      if (fault) throw new Error(fault.message);
      const padded = new Float32Array(staging.getMappedRange());
      return copyRows(padded, stride, new Float32Array(rows * cols), cols, { rows, cols });
    } catch (error) {
      throw failure(messageOf(error));
    } finally {
      staging.destroy();
    }
  }

  dispose(): void {
    for (const buffer of this.#owned) buffer.destroy();
  }

  #bind(kernel: Compiled, out: Tensor): Dispatch {
    const constant = (values: Int32Array, usage: number): GPUBuffer =>
      this.#upload(this.#allocate(roundUp(values.byteLength, 16), usage), values);
    const buffers = [
      constant(Int32Array.from(kernel.shape), GPUBufferUsage.UNIFORM),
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

  #setKnobs(at: number, { rows, cursor, momentum, step, decay }: Knobs): void {
    [rows, cursor].forEach((value, i) => this.#knobValues.setUint32(at + 4 * i, value, true));
    [momentum, step, decay].forEach((value, i) => this.#knobValues.setFloat32(at + 8 + 4 * i, value, true));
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

function failure(cause: string): UserError {
  return new UserError(`The GPU failed: ${cause.trim()}\nTry again, or choose the wasm back end.`);
}
