import { type DataFile, MAIN_STREAM, type Role } from '../../data/config.ts';

/** The recipe's rows with those of the flags in their places. */
export function mergedFiles(
  own: readonly DataFile[],
  given: readonly DataFile[],
  isMissing: (file: DataFile) => boolean,
): DataFile[] {
  const pick = (
    rows: readonly DataFile[],
    role: Role,
    set: DataFile['set'],
    stream = MAIN_STREAM,
  ): DataFile[] =>
    rows.filter((row) => row.role === role && row.stream === stream && [set, 'all'].includes(row.set));
  const has = (role: Role, set: DataFile['set']): boolean => pick(given, role, set).length > 0;
  // A new corpus leaves the recipe's cv list behind, unless the recipe's labels still serve both.
  const dropsCv =
    has('features', 'train') &&
    !has('features', 'cv') &&
    (has('labels', 'train') || pick(own, 'features', 'cv').some(isMissing));

  const kept = own.flatMap((row): DataFile[] => {
    if (row.set === 'cv' && dropsCv) return [];
    if (row.role === 'labels' && row.set === 'all' && has('labels', 'cv') && !has('labels', 'train'))
      return [{ ...row, set: 'train' }];
    if (pick(given, row.role, row.set === 'all' ? 'train' : row.set, row.stream).length > 0) return [];
    // A stream that reads the main list follows it.
    const follows =
      row.role === 'features' &&
      has('features', row.set) &&
      pick(own, 'features', row.set)[0].path === row.path;
    return follows
      ? pick(given, 'features', row.set).map((file) => ({ ...file, stream: row.stream }))
      : [row];
  });
  const sharesLabels =
    !has('labels', 'cv') &&
    !kept.some(({ role }) => role === 'labels') &&
    kept.some(({ set }) => set === 'cv');
  return [
    ...given.map((row): DataFile => (sharesLabels && row.role === 'labels' ? { ...row, set: 'all' } : row)),
    ...kept,
  ];
}
