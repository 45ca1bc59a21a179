import { useState } from 'react';
import type { ResultPage, Row } from '../api/types.ts';
import { counted, number } from '../lib/format.ts';
import { Bar } from '../ui/bar.tsx';
import './rank-chart.css';

const TOP = 15;

const subscriberOf = ([type, id, name, day, count, rank]: Row) => ({
  segment: `${type} · ${name} · ${String(day).replace(/(..)(..)$/, '-$1-$2')}`,
  id: String(id),
  count: Number(count),
  rank: String(rank),
});

/** The leaders of one segment: a service on a day. */
export function RankChart({ result }: Readonly<{ result: ResultPage }>) {
  const subscribers = result.rows.map(subscriberOf);
  const segments = [...new Set(subscribers.map(({ segment }) => segment))];
  const [segment, setSegment] = useState(segments[0]);
  const leaders = subscribers.filter((subscriber) => subscriber.segment === segment).slice(0, TOP);
  const [first] = leaders;
  if (!first) return <p className="nothing card">The source has no rows.</p>;
  const total = Number(first.rank.split('/')[1]);

  return (
    <section className="card" aria-label="Ranking chart">
      <div className="card-head">
        <select
          className="input"
          aria-label="Service and day"
          value={segment}
          onChange={({ target }) => setSegment(target.value)}
        >
          {segments.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
        <span className="muted">
          {leaders.length < total && `The first ${leaders.length} of `}
          {counted(total, 'subscriber')}
        </span>
        {result.truncated && (
          <span className="actions muted">
            Only segments in the first {counted(result.rows.length, 'row')} are listed.
          </span>
        )}
      </div>
      <table className="rank-chart">
        <thead>
          <tr className="eyebrow">
            <th scope="col">Rank</th>
            <th scope="col">Subscriber</th>
            <th scope="col" colSpan={2}>
              Distinct timestamps
            </th>
          </tr>
        </thead>
        <tbody>
          {leaders.map(({ id, count, rank }) => (
            <tr key={id}>
              <td>
                <strong>{rank.split('/')[0]}</strong>
                <span className="muted">/{total}</span>
              </td>
              <th scope="row" className="value">
                {id}
              </th>
              <td className="wide">
                <Bar value={count} of={first.count} />
              </td>
              <td>{number(count)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
