/** capture.ts as JavaScript, from scripts/runtime-plugin.ts. */
declare module 'virtual:capture-source' {
  const source: string;
  export default source;
}

/** The texts that “Export for the web” puts beside a model, by their names. */
declare module 'virtual:web-files' {
  const files: Readonly<Record<string, string>>;
  export default files;
}
