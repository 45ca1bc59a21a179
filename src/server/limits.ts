/** What bounds the service's time, memory and disk. */
export type Limits = Readonly<{
  /** Runs that work at once in each lane. */
  running: number;
  /** Runs that may wait in each lane. */
  queued: number;
  /** How long a run may work, not counting its wait. */
  runSeconds: number;
  /** The size of a request's body, and so of a query. */
  bodyBytes: number;
  /** Finished runs are kept until they pass any of these three, oldest out first. */
  keptRuns: number;
  keptBytes: number;
  keptSeconds: number;
}>;

export const DEFAULT_LIMITS: Limits = {
  running: 2,
  queued: 64,
  runSeconds: 600,
  bodyBytes: 2 ** 20,
  keptRuns: 50,
  keptBytes: 2 ** 30,
  keptSeconds: 1800,
};

/** The most rows in one reply. */
export const MAX_PAGE_ROWS = 10_000;
/** A page stops at 8 MiB but always holds a row, so only a huge row or message makes a reply pass this. */
export const MAX_REPLY_BYTES = 2 ** 25;
export const MAX_CONNECTIONS = 1000;
/** How long a client may take to send its request. */
export const REQUEST_SECONDS = 30;
