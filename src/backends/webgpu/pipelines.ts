import { messageOf } from '../../base/errors.ts';
import type { Kernel } from './kernel.ts';

/** Compiles each distinct kernel once for a device. */
export class Pipelines {
  readonly device: GPUDevice;
  /** Group 0 of every kernel: the step parameters, at an offset that changes with the step. */
  readonly paramsLayout: GPUBindGroupLayout;
  /** Set once the device is lost. It then takes all work without complaint. */
  loss?: GPUDeviceLostInfo;
  readonly #byCode = new Map<string, Promise<GPUComputePipeline>>();

  constructor(device: GPUDevice) {
    this.device = device;
    void device.lost.then((loss) => (this.loss = loss));
    this.paramsLayout = this.#layout([{ type: 'uniform', hasDynamicOffset: true }]);
  }

  compile(kernel: Kernel): Promise<GPUComputePipeline> {
    const pipeline = this.#byCode.get(kernel.code) ?? this.#create(kernel);
    this.#byCode.set(kernel.code, pipeline);
    return pipeline;
  }

  async #create({ code, bindings }: Kernel): Promise<GPUComputePipeline> {
    const storage = bindings.map(({ access }): GPUBufferBindingLayout => ({
      type: access === 'read' ? 'read-only-storage' : 'storage',
    }));
    const bindGroupLayouts = [this.paramsLayout, this.#layout([{ type: 'uniform' }, ...storage])];
    const layout = this.device.createPipelineLayout({ bindGroupLayouts });
    const module = this.device.createShaderModule({ code });
    try {
      return await this.device.createComputePipelineAsync({ layout, compute: { module } });
    } catch (error) {
      // The pipeline's own error says only that the module is invalid.
      const { messages } = await module.getCompilationInfo();
      const first = messages.find(({ type }) => type === 'error');
      const line = first?.lineNum ? ` (in "${code.split('\n')[first.lineNum - 1].trim()}")` : '';
      throw new Error(`a kernel did not compile: ${first?.message.trim() ?? messageOf(error)}${line}`, {
        cause: error,
      });
    }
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
