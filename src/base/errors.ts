/**
 * A fault that the user can mend: bad input, a bad setting or a machine that lacks something.
 * Its message names the file and place, the cause and the remedy, and is shown with no stack trace.
 */
export class UserError extends Error {
  override readonly name = 'UserError';
}

/** The device failed or was lost, and what was on it is gone. Another may do. */
export class DeviceFault extends UserError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For `catch`, where it is for someone else to report the user's faults. */
export function unlessUserError(error: unknown): undefined {
  if (error instanceof UserError) return undefined;
  throw error;
}
