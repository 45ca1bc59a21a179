/** Spark Connect for callers that bring their own DataFrame. Load it with `await import()`: gRPC is slow to load. */
export { collect } from './collect.ts';
export { Frame } from './connect/frame.ts';
export { SparkSession } from './connect/session.ts';
export { SparkStream, type StreamProgress } from './connect/stream.ts';
