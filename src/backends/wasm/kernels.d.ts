/** assembly/, compiled by scripts/wasm-plugin.ts: with and without relaxed multiply-add. */
declare module 'virtual:wasm-kernels' {
  export const plain: Uint8Array<ArrayBuffer>;
  export const relaxed: Uint8Array<ArrayBuffer>;
}
