import type { Example } from '../api/types.ts';
import type { Draft } from '../lib/link.ts';

type Props = Readonly<{ examples: readonly Example[]; onOpen: (draft: Draft) => void }>;

export function ExampleList({ examples, onOpen }: Props) {
  if (examples.length === 0) return <p className="nothing">There are no tables to make examples from.</p>;
  return (
    <ul>
      {examples.map(({ title, sql }) => (
        <li key={title}>
          <button type="button" className="entry" onClick={() => onOpen({ sql, parameters: {} })}>
            <strong>{title}</strong>
            <code>{sql}</code>
          </button>
        </li>
      ))}
    </ul>
  );
}
