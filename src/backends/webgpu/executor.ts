import { messageOf, UserError } from '../../base/errors.ts';
import { sum } from '../../base/lists.ts';
import { formatBytes, roundUp } from '../../base/units.ts';
import { MAX_STEPS_PER_RUN, type Executor } from '../backend.ts';
import { copyRows, writeParams } from '../layout.ts';
import { bareStep, fullFrames, type StepParams, type Tensor } from '../ops.ts';
import type { Kernel } from './kernel.ts';
import { bytesOf, strideOf } from './layout.ts';
import type { Pipelines } from './pipelines.ts';
import { itemsOf, mapPlan, type Plan } from './plan.ts';
import { failure, GuardedQueue } from './queue.ts';

/** The distance between two steps' step parameters: the alignment that WebGPU asks of a dynamic offset. */
const PARAMS_BYTES = 256;

interface Dispatch extends Pick<Kernel, 'workgroups'> {
  readonly pipeline: GPUComputePipeline;
  readonly group: GPUBindGroup;
}

/** A program's buffers and bind groups, all made in advance. Many steps go in one submission. */
export class GpuExecutor implements Executor {
  readonly #device: GPUDevice;
  readonly #queue: GuardedQueue;
  readonly #owned: GPUBuffer[] = [];
  readonly #buffers = new Map<Tensor, GPUBuffer>();
  readonly #dispatches: Plan<Dispatch>;
  readonly #params: GPUBuffer;
  readonly #paramsGroup: GPUBindGroup;
  readonly #paramValues = new DataView(new ArrayBuffer(MAX_STEPS_PER_RUN * PARAMS_BYTES));

  static async load(pipelines: Pipelines, plan: Plan): Promise<GpuExecutor> {
    const compiling = itemsOf(plan).map(async (kernel) => [kernel, await pipelines.compile(kernel)] as const);
    const compiled = await Promise.all(compiling).catch((error: unknown) => {
      throw failure(messageOf(error));
    });
    const executor = new GpuExecutor(pipelines, plan, new Map(compiled));
    const fault = (await executor.#queue.fault) ?? pipelines.loss;
    if (!fault) return executor;
    executor.dispose();
    if (!(fault instanceof GPUOutOfMemoryError)) throw failure(fault.message);
    const bytes = sum([...executor.#buffers.keys()].map(bytesOf));
    throw new UserError(
      `The GPU has no room for the ${formatBytes(bytes)} needed. Use a smaller network or buffer.`,
    );
  }

  private constructor(
    { device, paramsLayout }: Pipelines,
    plan: Plan,
    compiled: Map<Kernel, GPUComputePipeline>,
  ) {
    this.#device = device;
    this.#queue = new GuardedQueue(device);
    this.#params = this.#allocate(this.#paramValues.byteLength, GPUBufferUsage.UNIFORM);
    this.#paramsGroup = device.createBindGroup({
      layout: paramsLayout,
      entries: [{ binding: 0, resource: { buffer: this.#params, size: PARAMS_BYTES } }],
    });
    this.#dispatches = this.#queue.guard(() =>
      mapPlan(plan, (kernel) => this.#bind(kernel, compiled.get(kernel)!)),
    );
  }

  write(tensor: Tensor, values: Float32Array | Int32Array): void {
    const [stride, { cols }] = [strideOf(tensor), tensor];
    const rows = values.length / cols;
    const padded =
      values instanceof Int32Array || stride === cols
        ? values
        : copyRows(values, cols, new Float32Array(rows * stride), stride, { rows, cols });
    this.#queue.upload(this.#bufferOf(tensor), padded);
    this.#cast(tensor);
  }

  clear(tensor: Tensor): void {
    this.#queue.submit((encoder) => encoder.clearBuffer(this.#bufferOf(tensor)));
    this.#cast(tensor);
  }

  async run(list: string, steps: readonly StepParams[]): Promise<void> {
    this.#submit(this.#dispatches.lists.get(list)!.flat(), steps);
  }

  read(tensor: Tensor, firstRow = 0, rows = tensor.rows): Promise<Float32Array> {
    const [stride, { cols }] = [strideOf(tensor), tensor];
    return this.#queue.download(this.#bufferOf(tensor), 4 * firstRow * stride, 4 * rows * stride, (bytes) =>
      copyRows(new Float32Array(bytes), stride, new Float32Array(rows * cols), cols, { rows, cols }),
    );
  }

  time(list: string, params: StepParams): Promise<number[] | undefined> {
    return this.#time(this.#dispatches.lists.get(list)!, params);
  }

  /** The seconds of each list, run that many times over. All go in one submission. */
  timeLists(lists: readonly string[], params: StepParams, repeats: number): Promise<number[] | undefined> {
    const repeated = (list: string): Dispatch[] =>
      Array(repeats).fill(this.#dispatches.lists.get(list)).flat(2);
    return this.#time(lists.map(repeated), params);
  }

  dispose(): void {
    for (const buffer of this.#owned) buffer.destroy();
  }

  #time(passes: readonly (readonly Dispatch[])[], params: StepParams): Promise<number[] | undefined> {
    this.#setParams([params]);
    return this.#queue.time(passes.map((dispatches) => (pass) => this.#encode(pass, dispatches, params, 0)));
  }

  #cast(tensor: Tensor): void {
    const cast = this.#dispatches.casts.get(tensor);
    if (cast) this.#submit([cast], [bareStep(fullFrames(tensor))]);
  }

  #bind({ shape, bindings, workgroups }: Kernel, pipeline: GPUComputePipeline): Dispatch {
    const buffers = [
      this.#constant(shape, GPUBufferUsage.UNIFORM),
      ...bindings.map(({ data }) =>
        data instanceof Int32Array ? this.#constant(data, GPUBufferUsage.STORAGE) : this.#bufferOf(data),
      ),
    ];
    const group = this.#device.createBindGroup({
      layout: pipeline.getBindGroupLayout(1),
      entries: buffers.map((buffer, binding) => ({ binding, resource: { buffer } })),
    });
    return { pipeline, group, workgroups };
  }

  #bufferOf(tensor: Tensor): GPUBuffer {
    const buffer =
      this.#buffers.get(tensor) ??
      this.#allocate(bytesOf(tensor), GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC);
    this.#buffers.set(tensor, buffer);
    return buffer;
  }

  #constant(values: Int32Array, usage: number): GPUBuffer {
    const buffer = this.#allocate(roundUp(values.byteLength, 16), usage);
    this.#queue.upload(buffer, values);
    return buffer;
  }

  #allocate(size: number, usage: number): GPUBuffer {
    const buffer = this.#device.createBuffer({ size, usage: usage | GPUBufferUsage.COPY_DST });
    this.#owned.push(buffer);
    return buffer;
  }

  #submit(dispatches: readonly Dispatch[], steps: readonly StepParams[]): void {
    this.#setParams(steps);
    this.#queue.submit((encoder) => {
      const pass = encoder.beginComputePass();
      steps.forEach((params, i) => this.#encode(pass, dispatches, params, i));
      pass.end();
    });
  }

  #setParams(steps: readonly StepParams[]): void {
    steps.forEach((params, i) => writeParams(this.#paramValues, i * PARAMS_BYTES, params));
    this.#queue.upload(
      this.#params,
      new Uint8Array(this.#paramValues.buffer, 0, steps.length * PARAMS_BYTES),
    );
  }

  #encode(
    pass: GPUComputePassEncoder,
    dispatches: readonly Dispatch[],
    params: StepParams,
    step: number,
  ): void {
    pass.setBindGroup(0, this.#paramsGroup, [step * PARAMS_BYTES]);
    for (const { pipeline, group, workgroups } of dispatches) {
      pass.setPipeline(pipeline);
      pass.setBindGroup(1, group);
      pass.dispatchWorkgroups(...workgroups(params));
    }
  }
}
