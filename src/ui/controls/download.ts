/** Long enough for the browser to have opened the address, after which the download no longer needs it. */
const ADDRESS_LIFE_MS = 60_000;

export function download(content: Blob, name: string): void {
  // With a text type, or none, the browser may add an ending of its own to the name.
  const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), ADDRESS_LIFE_MS);
}
