// Numbers that the kernels of both back ends use. AssemblyScript reads this file too.

/** ln of the least normal float32, below which NERV lets no log probability fall. */
export const LOG_FLOOR = -87.33654;

/** Stands for a null pick in a table of `pickDistances`. */
export const NO_PICK = 0x7fffffff;

/** 2³² over the golden ratio: multiples of it spread consecutive numbers evenly. */
export const GOLDEN = 0x9e3779b9;

/** The row axes that a program may have: frames, segments, and six strides. */
export const MAX_AXES = 8;

/** The most tokens in one utterance's transcript: over two minutes of letters. */
export const MAX_TOKENS = 2048;

/** e⁻⁶⁰, below which CTC lets no probability fall. */
export const CTC_FLOOR = 8.7565108e-27;
