// The theme belongs to the browser, so it is no part of a project.
import { create } from 'zustand';
import { createJSONStorage, persist } from 'zustand/middleware';

export const THEMES = ['system', 'light', 'dark'] as const;
export type Theme = (typeof THEMES)[number];

interface ThemeState {
  readonly choice: Theme;
  readonly dark: boolean;
}

const SYSTEM_DARK = matchMedia('(prefers-color-scheme: dark)');

export const useTheme = create<ThemeState>()(
  persist((): ThemeState => ({ choice: 'system', dark: false }), {
    name: 'nerv-studio/theme',
    storage: createJSONStorage(() => localStorage),
  }),
);

/** Those who watch the store find the new colours in force. */
export function chooseTheme(choice: Theme): void {
  const dark = choice === 'system' ? SYSTEM_DARK.matches : choice === 'dark';
  document.documentElement.dataset.theme = dark ? 'dark' : 'light';
  useTheme.setState({ choice, dark });
}

const follow = (): void => chooseTheme(useTheme.getState().choice);
SYSTEM_DARK.addEventListener('change', follow);
follow();
