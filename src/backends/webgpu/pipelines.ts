import type { Op } from '../ops.ts';
import { kernelOf, type Kernel } from './kernels.ts';
import type { Variant } from './variants.ts';

export interface Compiled extends Kernel {
  readonly pipeline: GPUComputePipeline;
}

/** Compiles each distinct kernel once for a device. */
export class Pipelines {
  /** Group 0 of every kernel: the knobs, at an offset that changes with the step. */
  readonly knobsLayout: GPUBindGroupLayout;
  readonly #device: GPUDevice;
  readonly #variant: Variant;
  readonly #byCode = new Map<string, Promise<GPUComputePipeline>>();

  constructor(device: GPUDevice, variant: Variant) {
    this.#device = device;
    this.#variant = variant;
    this.knobsLayout = this.#layout([{ type: 'uniform', hasDynamicOffset: true }]);
  }

  async compile(op: Op): Promise<Compiled> {
    const kernel = kernelOf(op, this.#variant);
    const pipeline = this.#byCode.get(kernel.code) ?? this.#create(kernel, op.kind);
    this.#byCode.set(kernel.code, pipeline);
    return { ...kernel, pipeline: await pipeline };
  }

  #create({ code, bindings }: Kernel, label: string): Promise<GPUComputePipeline> {
    const storage = bindings.map(({ access }): GPUBufferBindingLayout => ({
      type: access === 'read' ? 'read-only-storage' : 'storage',
    }));
    const bindGroupLayouts = [this.knobsLayout, this.#layout([{ type: 'uniform' }, ...storage])];
    return this.#device.createComputePipelineAsync({
      label,
      layout: this.#device.createPipelineLayout({ bindGroupLayouts }),
      compute: { module: this.#device.createShaderModule({ label, code }) },
    });
  }

  #layout(buffers: GPUBufferBindingLayout[]): GPUBindGroupLayout {
    const entries = buffers.map((buffer, binding) => ({
      binding,
      buffer,
      visibility: GPUShaderStage.COMPUTE,
    }));
    return this.#device.createBindGroupLayout({ entries });
  }
}
