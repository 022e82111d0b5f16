import type { ReactElement } from 'react';
import { Select } from '../controls/select.tsx';
import { chooseTheme, type Theme, THEMES, useTheme } from './theme.ts';

const NAMES: Record<Theme, string> = { system: 'System theme', light: 'Light', dark: 'Dark' };

export function ThemeSwitch(): ReactElement {
  const theme = useTheme(({ choice }) => choice);
  return (
    <Select
      aria-label="Theme"
      value={theme}
      choices={THEMES}
      nameOf={(choice) => NAMES[choice]}
      onChange={chooseTheme}
    />
  );
}
