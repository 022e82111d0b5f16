import { memorySource } from '../../../src/base/bytes.ts';
import { readChunks } from '../../../src/formats/nerv/read.ts';
import { writeChunks } from '../../../src/formats/nerv/write.ts';

export async function readAll(bytes) {
  const chunks = [];
  for await (const chunk of readChunks(memorySource('model.nerv', bytes))) chunks.push(chunk);
  return chunks;
}

export async function writeAll(chunks, onProgress?) {
  const blocks = [];
  await writeChunks({ write: async (bytes) => void blocks.push(bytes.slice()) }, chunks, onProgress);
  return Buffer.concat(blocks);
}

/** A chunk with the right length around any metadata and payload. */
export function framed(metadata, payload) {
  const body = `${metadata}\n${payload}`;
  return Buffer.from(`[${String(16 + Buffer.byteLength(body)).padStart(13, '0')}]\n${body}`);
}
