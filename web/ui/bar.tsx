import './bar.css';

/** A picture of a number that stands beside it as text. */
export const Bar = ({ value, of }: Readonly<{ value: number; of: number }>) => (
  <span className="bar">
    <i style={{ width: `${of > 0 ? (100 * value) / of : 0}%` }} />
  </span>
);
