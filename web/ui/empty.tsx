import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import './empty.css';

type Props = Readonly<{ icon: LucideIcon; title: string; children: ReactNode }>;

/** Says what would be here, and how to get it. */
export const Empty = ({ icon: Icon, title, children }: Props) => (
  <div className="empty">
    <Icon />
    <h2>{title}</h2>
    <p>{children}</p>
  </div>
);
