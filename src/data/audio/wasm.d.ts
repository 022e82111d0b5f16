/** assembly/, compiled by scripts/wasm-plugin.ts. */
declare module 'virtual:wasm-front-end' {
  export const plain: Uint8Array<ArrayBuffer>;
}
