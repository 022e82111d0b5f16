import { create } from 'zustand';
import { messageOf } from '../../base/errors.ts';

/** The last thing that went wrong, until it is dismissed or the user tries again. */
export const useNotice = create<{ message?: string }>(() => ({}));

export function showProblem(problem: unknown): void {
  useNotice.setState({ message: messageOf(problem) });
}

export function clearProblem(): void {
  useNotice.setState({ message: undefined });
}
