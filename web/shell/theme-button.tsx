import { Monitor, Moon, Sun } from 'lucide-react';
import { useLayoutEffect } from 'react';
import { useStored } from '../hooks/use-stored.ts';

const THEMES = {
  system: { icon: Monitor, next: 'dark' },
  dark: { icon: Moon, next: 'light' },
  light: { icon: Sun, next: 'system' },
} as const;

export function ThemeButton() {
  const [theme, setTheme] = useStored<keyof typeof THEMES>('theme', 'system');
  const { icon: Icon, next } = THEMES[theme];
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  const label = `Theme: ${theme}. Switch to ${next}.`;
  return (
    <button
      type="button"
      className="button quiet"
      aria-label={label}
      title={label}
      onClick={() => setTheme(() => next)}
    >
      <Icon />
    </button>
  );
}
