import type { ReactElement } from 'react';
import { chooseTheme, type Theme, THEMES, useTheme } from './theme.ts';

const NAMES: Record<Theme, string> = { system: 'System theme', light: 'Light', dark: 'Dark' };

export function ThemeSwitch(): ReactElement {
  return (
    <select
      className="theme-switch"
      aria-label="Theme"
      value={useTheme(({ choice }) => choice)}
      onChange={({ target }) => chooseTheme(target.value as Theme)}
    >
      {THEMES.map((theme) => (
        <option key={theme} value={theme}>
          {NAMES[theme]}
        </option>
      ))}
    </select>
  );
}
