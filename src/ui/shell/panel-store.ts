import { create } from 'zustand';

/** The panel under the graph. */
export const usePanel = create(() => ({ tab: 'Curves', enlarged: false }));

export function showTab(tab: string): void {
  usePanel.setState({ tab });
}
