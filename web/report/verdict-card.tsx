import { Check, CircleHelp, EqualNot, Minus } from 'lucide-react';
import type { EngineName, EngineRun, Report } from '../api/types.ts';
import { counted, ENGINE_LABELS, listed } from '../lib/format.ts';
import './verdict-card.css';

type Props = Readonly<{ report: Report; runs: readonly (readonly [EngineName, EngineRun])[] }>;

const LOOKS = {
  agree: { icon: Check, title: 'The engines agree' },
  differ: { icon: EqualNot, title: 'The engines differ' },
  undetermined: { icon: CircleHelp, title: 'The verdict is undetermined' },
  alone: { icon: Minus, title: 'Nothing to compare' },
};

export function VerdictCard({ report, runs }: Props) {
  const { verdict, result } = report;
  const status = runs.length === 1 ? 'alone' : verdict.status;
  const { icon: Icon, title } = LOOKS[status];
  const names = listed(runs.filter(([, run]) => !run.error).map(([engine]) => ENGINE_LABELS[engine]));
  const rows = counted(result.rowCount, 'row');
  return (
    <section className="verdict card" data-status={status} aria-label="Verdict">
      <Icon />
      <div>
        <h2>{title}</h2>
        {status === 'alone' && (
          <p>
            {names} gave {rows}. Add an engine to check them.
          </p>
        )}
        {status === 'agree' && (
          <p>
            {names} gave the same {rows}.
          </p>
        )}
        {status !== 'alone' && verdict.cause && <p>{verdict.cause}</p>}
        {notesOn(report, runs).map((note) => (
          <p key={note}>{note}</p>
        ))}
      </div>
    </section>
  );
}

/** What a reader should know of how the tables were read. */
function notesOn({ tables }: Report, runs: Props['runs']): string[] {
  const cached = tables.filter((note) => note.cached).map(({ table }) => table);
  return [
    ...(cached.length > 0 ? [`Read from a columnar copy: ${listed(cached)}.`] : []),
    ...tables.flatMap(({ table, badRows }) => (badRows ? `Skipped ${counted(badRows, 'bad row')} of ${table}.` : [])),
    ...runs.flatMap(([engine, { staged }]) =>
      staged.map(({ table, reason }) => `${ENGINE_LABELS[engine]} read a converted copy of ${table}: ${reason}`),
    ),
  ];
}
