import type { JobTrace } from '../api/types.ts';
import { keysOf } from './stages.ts';
import './key-chips.css';

type Props = Readonly<{ job: JobTrace; followed: string | undefined; onFollow: (key: string) => void }>;

const MAX_CHIPS = 6;

export function KeyChips({ job, followed, onFollow }: Props) {
  const keys = keysOf(job).filter((key, i) => i < MAX_CHIPS || key === followed);
  if (keys.length === 0) return null;
  return (
    <fieldset className="key-chips" aria-label={`Keys to follow in ${job.name}`}>
      <span className="muted">Follow {job.shuffleKey.length === 1 ? job.shuffleKey[0] : 'a key'}</span>
      {keys.map((key) => (
        <KeyChip key={key} label={key} isFollowed={key === followed} onFollow={onFollow} />
      ))}
    </fieldset>
  );
}

type ChipProps = Readonly<{ label: string; isFollowed?: boolean; onFollow: (key: string) => void }>;

export const KeyChip = ({ label, isFollowed = false, onFollow }: ChipProps) => (
  <button type="button" className="key-chip" aria-pressed={isFollowed} title={label} onClick={() => onFollow(label)}>
    {label || '""'}
  </button>
);
