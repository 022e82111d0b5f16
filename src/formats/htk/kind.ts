// The 16-bit parameter kind of HTK: a base in the low six bits and a flag for each suffix.

const BASES = 'WAVEFORM LPC LPREFC LPCEPSTRA LPDELCEP IREFC MFCC FBANK MELSPEC USER DISCRETE PLP ANON'.split(
  ' ',
);

export const USER = BASES.indexOf('USER');
export const ANON = BASES.indexOf('ANON');

/** In the order in which names are usually written. */
export const SUFFIX = {
  E: 0x0040,
  '0': 0x2000,
  N: 0x0080,
  D: 0x0100,
  A: 0x0200,
  T: 0x8000,
  Z: 0x0800,
  C: 0x0400,
  K: 0x1000,
  V: 0x4000,
} as const;

const FLAGS = new Map<string, number>(Object.entries(SUFFIX));

export function baseOf(kind: number): number {
  return kind & 0x3f;
}

export function isKnownKind(kind: number): boolean {
  return baseOf(kind) < BASES.length;
}

/** How many orders of derivative follow the static columns. */
export function derivativesOf(kind: number): number {
  if (kind & SUFFIX.T) return 3;
  if (kind & SUFFIX.A) return 2;
  return kind & SUFFIX.D ? 1 : 0;
}

/** Reads a name such as `PLP_0_D_A`. */
export function parseKind(name: string): number | undefined {
  const [base, ...suffixes] = name.toUpperCase().split('_');
  if (!BASES.includes(base) || !suffixes.every((suffix) => FLAGS.has(suffix))) return undefined;
  return suffixes.reduce((kind, suffix) => kind | FLAGS.get(suffix)!, BASES.indexOf(base));
}

export function kindName(kind: number): string {
  const suffixes = [...FLAGS].filter(([, flag]) => kind & flag).map(([suffix]) => suffix);
  return [BASES[baseOf(kind)], ...suffixes].join('_');
}
