/** A magic number or a tag of a few bytes. Spreading them would take ten times as long. */
export function asciiAt(bytes: Uint8Array, at: number, length: number): string {
  return Reflect.apply(String.fromCharCode, undefined, bytes.subarray(at, at + length));
}
