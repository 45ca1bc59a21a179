import type { Engine } from '../engine.ts';
import { SparkSession } from './connect/session.ts';
import { runQuery, saveQuery } from './run.ts';

/** Runs the plan as a chain of DataFrame operations on a Spark Connect server. */
export const sparkEngine: Engine = { check: SparkSession.ping, run: runQuery, save: saveQuery };
