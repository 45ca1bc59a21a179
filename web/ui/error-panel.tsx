import { CircleAlert } from 'lucide-react';
import type { ErrorReport } from '../api/types.ts';
import './error-panel.css';

type Props = Readonly<{ error: ErrorReport; title?: string }>;

export const ErrorPanel = ({ error: { code, message, hint, excerpt, line, column }, title }: Props) => (
  <div className="error-panel" role="alert">
    <CircleAlert />
    <div>
      <p className="error-message">
        {title && `${title}: `}
        {message}
      </p>
      {hint && <p>{hint}</p>}
      {excerpt && <pre>{excerpt}</pre>}
      <small>
        {line !== undefined && `Line ${line}, column ${column} · `}
        {code}
      </small>
    </div>
  </div>
);
