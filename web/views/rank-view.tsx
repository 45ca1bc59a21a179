import type { Catalog } from '../api/types.ts';
import { RankChart } from '../charts/rank-chart.tsx';
import { JobView, useSource } from './job-view.tsx';

export const RankView = ({ catalog }: Readonly<{ catalog: Catalog }>) => (
  <JobView
    catalog={catalog}
    title="Subscriber ranking"
    about="Counts each subscriber's distinct timestamps for a service and a day, and ranks the subscribers of that service and day. Ties share a rank."
    howToAddSource={
      <>
        Start the service with <code>--usage NAME=PATH</code>, or with a table that has the columns service_type,
        subscriber_id, service_name and timestamp.
      </>
    }
    choice={useSource('rank')}
    jobFor={(source) => ({ rank: { source } })}
    chart={({ result }) => <RankChart result={result} />}
  />
);
