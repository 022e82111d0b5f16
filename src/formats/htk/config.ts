import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { readLines } from '../lines.ts';
import { kindName, parseKind } from './kind.ts';

/** What a config says about reading features. Byte order and frame extension are found without it. */
export interface HtkConfig {
  readonly targetKind?: string;
  /** The half-widths of the first, second and third derivative. */
  readonly windows: [number, number, number];
  /** Whether it is HCopy's, for making features from recordings. */
  readonly forCoding: boolean;
}

export const MAX_WINDOW = 100;
export const SETTING = /^(?:(\w+)\s*:\s*)?([a-z][\w-]*)\s*=\s*(.*)$/i;

const WINDOW_KEYS = ['DELTAWINDOW', 'ACCWINDOW', 'THIRDWINDOW'];
const SIDE_FILE_KEYS = ['CMEANDIR', 'CMEANMASK', 'VARSCALEDIR', 'VARSCALEMASK', 'VARSCALEFN'];

interface Setting {
  readonly value: string;
  readonly place: string;
}

export async function readHtkConfig(source: ByteSource): Promise<HtkConfig> {
  const settings = await readSettings(source);
  for (const key of SIDE_FILE_KEYS.filter((name) => settings.has(name))) {
    throw new UserError(
      `${settings.get(key)!.place}: ${key} normalises from side files, which is not supported. ` +
        'Write normalised features with HCopy, or remove the line and add _Z to TARGETKIND.',
    );
  }
  const listed = settings.get('DERIVWINDOWS');
  const given = listed
    ? listed.value.split('_').map((value) => ({ ...listed, value }))
    : WINDOW_KEYS.map((key) => settings.get(key));
  const [delta = 2, acceleration = 2, third = 2] = given.map((setting) => setting && windowOf(setting));
  const input = `${settings.get('SOURCEFORMAT')?.value} ${settings.get('SOURCEKIND')?.value}`;
  return {
    targetKind: targetOf(settings.get('TARGETKIND'), listed && { ...listed, orders: given.length }),
    windows: [delta, acceleration, third],
    forCoding: /WAV|NIST|TIMIT|NOHEAD/i.test(input),
  };
}

/** As TNet reads them: its own prefix wins over none, and other prefixes are for other programs. */
async function readSettings(source: ByteSource): Promise<Map<string, Setting>> {
  const bare = new Map<string, Setting>();
  const own = new Map<string, Setting>();
  for await (const { text, number } of readLines(source)) {
    const line = text.split('#', 1)[0].trim();
    if (!line) continue;
    const place = `${source.name}, line ${number}`;
    const [, prefix = '', key, value] = SETTING.exec(line) ?? [];
    if (!key) throw new UserError(`${place}: expected KEY = value. Start a comment with #.`);
    const settings = { '': bare, TNET: own }[prefix.toUpperCase()];
    settings?.set(key.toUpperCase().replace(/[_-]/g, ''), {
      value: value.replace(/^["']|["']$/g, ''),
      place,
    });
  }
  return new Map([...bare, ...own]);
}

function windowOf({ value, place }: Setting): number {
  const window = Number(value);
  if (Number.isInteger(window) && window >= 1 && window <= MAX_WINDOW) return window;
  throw new UserError(`${place}: a window is a whole number from 1 to ${MAX_WINDOW}, not "${value}".`);
}

function targetOf(setting?: Setting, listed?: Setting & { orders: number }): string | undefined {
  if (listed && (!setting || listed.orders > 3)) {
    throw new UserError(`${listed.place}: DERIVWINDOWS takes up to three windows, and needs a TARGETKIND.`);
  }
  if (!setting) return undefined;
  const suffixes = '_D_A_T'.slice(0, 2 * (listed?.orders ?? 0));
  const kind = parseKind(listed ? setting.value.replace(/_[DAT](?=_|$)/gi, '') + suffixes : setting.value);
  if (kind !== undefined) return kindName(kind);
  throw new UserError(`${setting.place}: "${setting.value}" is not an HTK kind, such as MFCC_E_D_A.`);
}
