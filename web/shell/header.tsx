import { Braces, ChartColumn, SquareTerminal, Trophy } from 'lucide-react';
import { ThemeButton } from './theme-button.tsx';
import './header.css';

export const VIEWS = [
  { id: 'query', title: 'Query', icon: SquareTerminal },
  { id: 'ranking', title: 'Ranking', icon: Trophy },
  { id: 'duplicates', title: 'Duplicates', icon: ChartColumn },
] as const;

export const Header = ({ view }: Readonly<{ view: string }>) => (
  <header className="header">
    <span className="brand">
      <svg viewBox="0 0 24 24" aria-hidden="true">
        <rect width="24" height="24" rx="6" />
        <path d="M5 7c7 0 7 10 14 10M5 17c7 0 7-10 14-10M5 12h14" />
      </svg>
      <span>Riffle</span>
    </span>
    <nav aria-label="Views">
      {VIEWS.map(({ id, title, icon: Icon }) => (
        <a key={id} href={`#${id}`} className="button quiet" aria-current={id === view ? 'page' : undefined}>
          <Icon />
          {title}
        </a>
      ))}
    </nav>
    <div className="actions">
      <a className="button quiet api-link" href="openapi.json" target="_blank" rel="noreferrer">
        <Braces />
        OpenAPI
      </a>
      <ThemeButton />
    </div>
  </header>
);
