import { classHighlighter, highlightCode } from '@lezer/highlight';
import { type ReactNode, useMemo } from 'react';
import { SPARK_SQL } from '../editor/dialect.ts';
import { CopyButton } from './copy-button.tsx';
import { Scroller } from './scroller.tsx';
import './code.css';

type Props = Readonly<{ title: string; text: string; isSql?: boolean }>;

export function Code({ title, text, isSql }: Props) {
  const content = useMemo(() => (isSql ? highlight(text) : text), [text, isSql]);
  return (
    <figure className={isSql ? 'code wraps' : 'code'}>
      <figcaption>
        {title}
        <CopyButton label="Copy" text={() => text} />
      </figcaption>
      <Scroller label={title} className="code-text">
        <pre>{content}</pre>
      </Scroller>
    </figure>
  );
}

function highlight(sql: string): ReactNode[] {
  const pieces: ReactNode[] = [];
  const put = (text: string, classes: string) =>
    pieces.push(
      <span key={pieces.length} className={classes}>
        {text}
      </span>,
    );
  highlightCode(sql, SPARK_SQL.language.parser.parse(sql), classHighlighter, put, () => pieces.push('\n'));
  return pieces;
}
