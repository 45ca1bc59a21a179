import { useId } from 'react';
import './segmented.css';

type Props<Value> = Readonly<{
  label: string;
  options: readonly Readonly<{ value: Value; title: string }>[];
  value: Value;
  onChange: (value: Value) => void;
}>;

/** A choice of one among a few. */
export function Segmented<Value extends string>({ label, options, value, onChange }: Props<Value>) {
  const name = useId();
  return (
    <div className="segmented" role="radiogroup" aria-label={label}>
      {options.map((option) => (
        <label key={option.value}>
          <input type="radio" name={name} checked={option.value === value} onChange={() => onChange(option.value)} />
          {option.title}
        </label>
      ))}
    </div>
  );
}
