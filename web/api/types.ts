import type { EngineStatus, TableInfo } from '../../src/index.ts';
import type { Example } from '../../src/server/runner/examples.ts';

export type * from '../../src/index.ts';
export type { RunStatus } from '../../src/server/run.ts';
export type { SourceNames } from '../../src/server/runner/sources.ts';
export type { DownloadFormat, Job, RunRequest } from '../../src/server/schemas/requests.ts';
export type { Example };

/** What the service has, as the page loads it once. */
export type Catalog = Readonly<{
  engines: readonly EngineStatus[];
  tables: readonly TableInfo[];
  examples: readonly Example[];
}>;
