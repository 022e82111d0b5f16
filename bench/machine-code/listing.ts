// Reads what RADV prints of a shader: its machine code, and then its figures.

export interface Listing {
  /** Of the loop with most multiply-adds, or of the whole kernel if it has no loop. */
  readonly multiplyAdds: number;
  readonly otherVector: number;
  readonly scalar: number;
  readonly workgroupMemory: number;
  readonly deviceMemory: number;
  /** Of the whole kernel. */
  readonly registers: number;
  readonly spills: number;
  readonly scratchBytes: number;
  readonly waves: number;
}

const MULTIPLY_ADD = /^v_(fma|fmac|mad|mac|pk_fma|fma_mix|dot2c?)_f(16|32)/;

export function listingsIn(output: string): Listing[] {
  return output.split('\ndisasm:\n').slice(1).map(listingOf);
}

function listingOf(text: string): Listing {
  const [code, figures] = text.split('*** SHADER STATS ***');
  const figure = (name: string): number => Number(new RegExp(`^${name}: (\\d+)`, 'm').exec(figures)![1]);
  const loop = hottestLoop(code.split('\n').map((line) => line.split(';')[0].trim()));
  return {
    multiplyAdds: count(loop, MULTIPLY_ADD),
    otherVector: count(loop, /^v_/) - count(loop, MULTIPLY_ADD),
    scalar: count(loop, /^s_(?!waitcnt|nop|clause)/),
    workgroupMemory: count(loop, /^ds_/),
    deviceMemory: count(loop, /^(buffer|global|scratch)_(load|store|atomic)/),
    registers: figure('VGPRs'),
    spills: figure('Spilled VGPRs'),
    scratchBytes: figure('Scratch size'),
    waves: figure('Subgroups per SIMD'),
  };
}

function count(lines: readonly string[], pattern: RegExp): number {
  return lines.filter((line) => pattern.test(line)).length;
}

/** A loop runs from a label to the last branch back to it. Of those that hold no other, the one with most arithmetic. */
function hottestLoop(lines: readonly string[]): readonly string[] {
  const loops = lines.flatMap((line, start) => {
    const label = /^(BB\d+):/.exec(line)?.[1];
    const end = label
      ? lines.findLastIndex((each) => /^s_c?branch/.test(each) && each.endsWith(` ${label}`))
      : -1;
    return end > start ? { start, end } : [];
  });
  const innermost = loops
    .filter((loop) => !loops.some(({ start, end }) => start > loop.start && end <= loop.end))
    .map(({ start, end }) => lines.slice(start, end + 1));
  const byWork = (x: string[], y: string[]): number =>
    count(y, MULTIPLY_ADD) - count(x, MULTIPLY_ADD) || y.length - x.length;
  return innermost.toSorted(byWork)[0] ?? lines;
}
