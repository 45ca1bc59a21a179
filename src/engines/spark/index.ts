import type { Engine } from '../engine.ts';
import { SparkSession } from './connect/session.ts';
import { runQuery, saveQuery } from './run.ts';
import { SpareSession } from './spare-session.ts';

/** Runs the plan as a chain of DataFrame operations on a Spark Connect server. */
export const sparkEngine: Engine = {
  // A run that renews a session learns at once if the server has gone.
  check: async (settings, keeper) => (keeper?.get(SpareSession).isThere ? undefined : SparkSession.ping(settings)),
  run: runQuery,
  save: saveQuery,
};
