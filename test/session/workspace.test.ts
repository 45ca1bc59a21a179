import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openDatabase, Workspace } from '../../src/embedded/workspace.ts';

test('a clean-up that fails stops no other, and is reported', async () => {
  const workspace = await Workspace.open(await openDatabase(''));
  const folder = workspace.scratchPath();
  const done = [];
  workspace.onClose(() => done.push('first'));
  workspace.onClose(() => Promise.reject(new Error('HDFS is down')));
  await expect(workspace.close()).rejects.toThrow('HDFS is down');
  expect([done, existsSync(folder)]).toEqual([['first'], false]);
});
