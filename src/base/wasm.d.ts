/** AssemblyScript, compiled by scripts/wasm-plugin.ts. */
declare module 'virtual:wasm-*' {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}
