export const MATRIX_FORMS = ['FM', 'DM', 'CM', 'CM2', 'CM3'] as const;
export type MatrixForm = (typeof MATRIX_FORMS)[number];

/** The header of a binary matrix, and where its values lie. */
export interface StoredMatrix {
  readonly form: MatrixForm;
  readonly rows: number;
  readonly cols: number;
  /** The scale of a compressed form. */
  readonly min: number;
  readonly range: number;
  /** Of the first byte after the header. */
  readonly offset: number;
}

/** A rectangle within a matrix. */
export interface Block {
  readonly firstRow: number;
  readonly rows: number;
  readonly firstCol: number;
  readonly cols: number;
}
