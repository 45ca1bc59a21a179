import { useRef, useState } from 'react';
import { reportOf, request, UNREACHABLE } from '../api/client.ts';
import type { ErrorReport, RunRequest, RunStatus } from '../api/types.ts';

/** A run as the page knows it. It has no `status` until the service has accepted it. */
export type RunView = Readonly<{
  request: RunRequest;
  startedAt: number;
  status?: RunStatus;
  error?: ErrorReport;
  busy: boolean;
  stopping?: boolean;
}>;

export type RunControl = Readonly<{
  run: RunView | undefined;
  /** Resolves with the run as it ended, or with nothing if another is still going. */
  start(request: RunRequest): Promise<RunView | undefined>;
  cancel(): void;
}>;

const isBusy = ({ state }: RunStatus) => state === 'queued' || state === 'running';

/** Starts one run at a time, and follows it live. */
export function useRun(): RunControl {
  const [run, setRun] = useState<RunView>();
  const accepted = useRef<Promise<RunStatus>>(undefined);

  async function start(body: RunRequest) {
    if (accepted.current) return undefined;
    const begun = { request: body, startedAt: Date.now(), busy: true };
    setRun(begun);
    accepted.current = request<RunStatus>('runs', { body });
    const end = await accepted.current
      .then((first) => follow(first, (status) => setRun((current) => current && { ...current, status })))
      .catch((error) => ({ error: reportOf(error) }));
    accepted.current = undefined;
    const ended: RunView = { ...begun, ...end, busy: false };
    setRun(ended);
    return ended;
  }

  function cancel() {
    setRun((current) => current && { ...current, stopping: true });
    // Whatever comes of it, the run's own stream tells.
    accepted.current?.then(({ id }) => request(`runs/${id}/cancel`, { body: {} })).catch(() => {});
  }

  return { run, start, cancel };
}

/** Closing the tab closes the stream, and so cancels the run. */
function follow({ id, ticket }: RunStatus, onChange: (status: RunStatus) => void) {
  return new Promise<Pick<RunView, 'status' | 'error'>>((resolve) => {
    const events = new EventSource(`runs/${id}/events?cancelOnClose=true&ticket=${ticket}`);
    const end: typeof resolve = (outcome) => {
      events.close();
      resolve(outcome);
    };
    events.onerror = () => end({ error: UNREACHABLE });
    events.onmessage = ({ data }) => {
      const status: RunStatus = JSON.parse(data);
      if (isBusy(status)) onChange(status);
      else end({ status, error: status.error });
    };
  });
}
