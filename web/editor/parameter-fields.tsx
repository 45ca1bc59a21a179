import type { Draft } from '../lib/link.ts';
import { parameterNames, parameterValue, typedFor } from '../lib/parameters.ts';
import './parameter-fields.css';

type Props = Readonly<{ draft: Draft; onChange: (parameters: Draft['parameters']) => void }>;

/** A field for each `:name` in the query, which says what type its text is taken as. */
export function ParameterFields({ draft: { sql, parameters }, onChange }: Props) {
  const names = parameterNames(sql);
  if (names.length === 0) return null;
  return (
    <fieldset className="parameters" aria-label="Parameters">
      {names.map((name) => {
        const text = typedFor(parameters, name) ?? '';
        const value = parameterValue(text);
        return (
          <label key={name}>
            <code>:{name}</code>
            <input
              className="input"
              value={text}
              placeholder="42, text or '42'"
              onChange={({ target }) => onChange({ ...parameters, [name]: target.value })}
            />
            {text && <span className="badge">{value === null ? 'null' : typeof value}</span>}
          </label>
        );
      })}
    </fieldset>
  );
}
