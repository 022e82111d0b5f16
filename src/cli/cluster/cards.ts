// Gives a job one of its host's cards. Left alone, every job would take the first: Vulkan knows nothing of
// CUDA_VISIBLE_DEVICES, and Dawn cannot tell two cards of one model apart. Mesa's layer for selecting devices can, of any make.
import { readdirSync, readFileSync } from 'node:fs';
import { SOFTWARE_NAMES } from '../../backends/webgpu/adapter.ts';
import { UserError } from '../../base/errors.ts';
import { groupsOf } from '../../base/lists.ts';
import { adapterNames } from '../../node/dawn.ts';
import { log } from '../status.ts';

export interface Machine {
  readonly env: NodeJS.ProcessEnv;
  /** As Dawn sees them under `env`. */
  adapterNames(): Promise<string[]>;
  /** The cards on the PCI bus, in its order. */
  cards(): { address: string; model: string }[];
}

const PCI = '/sys/bus/pci/devices';
const DISPLAY_CLASS = '0x03';

const THIS_MACHINE: Machine = {
  env: process.env,
  adapterNames,
  cards() {
    const fact = (address: string, name: string): string => readFileSync(`${PCI}/${address}/${name}`, 'utf8');
    return (process.platform === 'linux' ? readdirSync(PCI).sort() : [])
      .filter((address) => fact(address, 'class').startsWith(DISPLAY_CLASS))
      .map((address) => ({ address, model: fact(address, 'vendor') + fact(address, 'device') }));
  },
};

/** Call it before the first use of WebGPU. Jobs count from 1, and take the cards that they are granted in turn. */
export async function takeCard(job: number, hasCompany: boolean, machine = THIS_MACHINE): Promise<void> {
  const { env } = machine;
  const granted = (env.CUDA_VISIBLE_DEVICES || env.ROCR_VISIBLE_DEVICES)?.split(',');
  if (!hasCompany && !granted) return;
  const alike = await cardsAlike(machine);
  if (alike.length < 2) return;

  const index = granted ? Number(granted[(job - 1) % granted.length]) : (job - 1) % alike.length;
  const models = groupsOf(machine.cards(), ({ model }) => model).filter(
    ({ length }) => length === alike.length,
  );
  const address = models.length === 1 ? models[0][index]?.address : undefined;
  if (address) {
    env.DRI_PRIME = `pci-${address.replace(/\W/g, '_')}`;
    env.MESA_VK_DEVICE_SELECT_FORCE_DEFAULT_DEVICE = '1';
    const left = await cardsAlike(machine);
    if (left.length === 1 && left[0] === alike[0]) return log(`It takes the card at ${address}.`);
  }
  throw new UserError(
    `This host has ${alike.length} of "${alike[0]}", and its jobs would all run on the first. ` +
      "On Linux, install Mesa's Vulkan layer device_select (in mesa-vulkan-drivers) and name any granted cards by " +
      "number; or let each job see one card only, as Slurm's ConstrainDevices does; or use --backend wasm.",
  );
}

/** The names of the hardware adapters of the commonest model. */
async function cardsAlike(machine: Machine): Promise<string[]> {
  const hardware = (await machine.adapterNames()).filter((name) => !SOFTWARE_NAMES.test(name));
  return groupsOf(hardware, (name) => name).toSorted((x, y) => y.length - x.length)[0] ?? [];
}
