// Has RADV compile the SPIR-V files that are named, for a card that need not be there. The driver prints what it makes.
// Dawn cannot open such a device, so this calls Vulkan itself.
import { readFileSync } from 'node:fs';
import koffi from 'koffi';

const vulkan = koffi.load('libvulkan.so.1');
const COMPUTE_STAGE = 0x20;
const [UNIFORM, STORAGE, DYNAMIC_UNIFORM] = [6, 7, 8];

/** A number is a 32-bit field. A handle, or memory to point to, is a 64-bit one. */
type Field = number | bigint | Buffer;

/** All that a pointer has been taken to, which must not be collected. */
const held: Buffer[] = [];

function struct(...fields: Field[]): Buffer {
  const bytes = Buffer.from(new ArrayBuffer(8 * fields.length));
  let at = 0;
  for (const field of fields) {
    if (typeof field === 'number') at = bytes.writeInt32LE(field, at);
    else at = bytes.writeBigUInt64LE(typeof field === 'bigint' ? field : addressOf(field), at + (at % 8));
  }
  return bytes;
}

function addressOf(bytes: Buffer): bigint {
  held.push(bytes);
  return koffi.address(bytes);
}

/** The last argument of each of these calls receives a handle. */
function create(name: string, ...args: (bigint | Buffer)[]): bigint {
  const result = struct(0n);
  const words = [...args, result].map((arg) => (typeof arg === 'bigint' ? arg : addressOf(arg)));
  const status = vulkan.func(name, 'int', Array(words.length).fill('uint64_t'))(...words);
  if (status < 0) throw new Error(`${name} failed with status ${status}.`);
  return result.readBigUInt64LE();
}

/** Its type, no chain and no flags, and then its own fields. */
const info = (type: number, ...fields: Field[]): Buffer => struct(type, 0n, 0, ...fields);

const VULKAN_1_3 = (1 << 22) | (3 << 12);
const instance = create(
  'vkCreateInstance',
  info(1, struct(0, 0n, 0n, 0, 0n, 0, VULKAN_1_3), 0, 0n, 0, 0n),
  0n,
);
const card = create('vkEnumeratePhysicalDevices', instance, struct(1));
const queue = info(2, 0, 1, struct(0));
// As in Dawn, the first feature is on: robust access to buffers.
const features = struct(1, ...Array<number>(54).fill(0));
const device = create('vkCreateDevice', card, info(3, 1, queue, 0, 0n, 0, 0n, features), 0n);

const groups = [[DYNAMIC_UNIFORM], [UNIFORM, ...Array<number>(8).fill(STORAGE)]].map((types) => {
  const bindings = struct(...types.flatMap((type, binding) => [binding, type, 1, COMPUTE_STAGE, 0n]));
  return create('vkCreateDescriptorSetLayout', device, info(32, types.length, bindings), 0n);
});
const constants = struct(COMPUTE_STAGE, 0, 128);
const layout = create('vkCreatePipelineLayout', device, info(30, 2, struct(...groups), 1, constants), 0n);

for (const path of process.argv.slice(2)) {
  const code = readFileSync(path);
  const module = create('vkCreateShaderModule', device, info(16, BigInt(code.length), code), 0n);
  // The stage is a structure within this one, and so starts at a whole 64 bits.
  const stage = [0, 18, 0n, 0, COMPUTE_STAGE, module, Buffer.from('dawn_entry_point\0'), 0n];
  create('vkCreateComputePipelines', device, 0n, 1n, info(29, ...stage, layout, 0n, -1), 0n);
}
