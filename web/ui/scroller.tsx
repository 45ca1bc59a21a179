import type { ReactNode } from 'react';

type Props = Readonly<{ label: string; className: string; children: ReactNode }>;

/** A box that scrolls, by keyboard too. */
export const Scroller = ({ label, className, children }: Props) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: only what takes focus can be scrolled by keyboard.
  <section className={`scroller ${className}`} aria-label={label} tabIndex={0}>
    {children}
  </section>
);
