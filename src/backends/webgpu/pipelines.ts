import type { Kernel } from './kernel.ts';

/** Compiles each distinct kernel once for a device. */
export class Pipelines {
  readonly device: GPUDevice;
  /** Group 0 of every kernel: the step parameters, at an offset that changes with the step. */
  readonly paramsLayout: GPUBindGroupLayout;
  readonly #byCode = new Map<string, Promise<GPUComputePipeline>>();

  constructor(device: GPUDevice) {
    this.device = device;
    this.paramsLayout = this.#layout([{ type: 'uniform', hasDynamicOffset: true }]);
  }

  compile(kernel: Kernel): Promise<GPUComputePipeline> {
    const pipeline = this.#byCode.get(kernel.code) ?? this.#create(kernel);
    this.#byCode.set(kernel.code, pipeline);
    return pipeline;
  }

  #create({ code, bindings }: Kernel): Promise<GPUComputePipeline> {
    const storage = bindings.map(({ access }): GPUBufferBindingLayout => ({
      type: access === 'read' ? 'read-only-storage' : 'storage',
    }));
    const bindGroupLayouts = [this.paramsLayout, this.#layout([{ type: 'uniform' }, ...storage])];
    return this.device.createComputePipelineAsync({
      layout: this.device.createPipelineLayout({ bindGroupLayouts }),
      compute: { module: this.device.createShaderModule({ code }) },
    });
  }

  #layout(buffers: GPUBufferBindingLayout[]): GPUBindGroupLayout {
    const entries = buffers.map((buffer, binding) => ({
      binding,
      buffer,
      visibility: GPUShaderStage.COMPUTE,
    }));
    return this.device.createBindGroupLayout({ entries });
  }
}
