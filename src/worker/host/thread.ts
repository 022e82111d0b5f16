// The whole of a compute thread's JavaScript.

export interface ThreadStart {
  readonly module: WebAssembly.Module;
  readonly memory: WebAssembly.Memory;
  readonly argument: number;
}

self.onmessage = ({ data: { module, memory, argument } }: MessageEvent<ThreadStart>) => {
  const { exports } = new WebAssembly.Instance(module, { env: { memory } });
  self.postMessage('started');
  (exports.serve as (argument: number) => void)(argument);
  self.close();
};
