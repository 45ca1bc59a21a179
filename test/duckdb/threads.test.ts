import { expect, onTestFinished, test, vi } from 'vitest';
import { openDatabase, Workspace } from '../../src/embedded/workspace.ts';
import { fitThreads } from '../../src/engines/duckdb/threads.ts';
import { folderWith } from '../support/files.ts';

vi.mock('node:os', async (original) => ({ ...(await original()), availableParallelism: () => 2 }));

test('runs that overlap may each choose their threads, and two are still at work', async () => {
  const database = await openDatabase(folderWith());
  const kinds = ['packed', 'few', 'many', 'packed'];
  const workspaces = await Promise.all(kinds.map(() => Workspace.open(database)));
  onTestFinished(() => Promise.all(workspaces.map((workspace) => workspace.close())));
  for (let round = 0; round < 30; round++) await Promise.all(kinds.map((kind, i) => fitThreads(kind, workspaces[i])));
  const working = "SELECT current_setting('threads') - current_setting('external_threads') + 1";
  expect(await workspaces[0].count(working)).toBe(2);
});
