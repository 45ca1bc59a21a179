import { present } from '../../../core/errors.ts';
import type { Frame } from './frame.ts';
import type { Properties } from './properties.ts';
import type { Message } from './protocol.ts';
import type { SparkSession } from './session.ts';

export type StreamSink = Readonly<{
  format: string;
  path: string;
  checkpoint: string;
  /** `available-now` stops at the end of what the source holds. Otherwise, the time between batches. */
  trigger: 'available-now' | Readonly<{ everyMs: number }>;
  options?: Properties;
}>;

/** Spark's `StreamingQueryProgress`. Offsets and metrics have the shape that their source gives them. */
export type StreamProgress = Readonly<{
  batchId: number;
  sources: readonly Readonly<{
    numInputRows: number;
    endOffset: unknown;
    latestOffset: unknown;
    metrics?: Properties;
  }>[];
}>;

async function send(session: SparkSession, command: Message<'Command'>, signal?: AbortSignal) {
  const answer: Message<'ExecutePlanResponse'> = {};
  for await (const response of session.execute({ command }, signal)) Object.assign(answer, response);
  return answer;
}

/** A running Structured Streaming query. It ends with its session at the latest. */
export class SparkStream {
  readonly #session: SparkSession;
  readonly #queryId: Message<'StreamId'>;

  private constructor(session: SparkSession, queryId: Message<'StreamId'>) {
    this.#session = session;
    this.#queryId = queryId;
  }

  /** Starts appending `frame` to the sink, or resumes from its checkpoint. */
  static async start(session: SparkSession, frame: Frame, sink: StreamSink): Promise<SparkStream> {
    const { format, path, checkpoint, trigger, options } = sink;
    const { writeStreamOperationStartResult: started } = await send(session, {
      writeStreamOperationStart: {
        input: frame.relation,
        format,
        path,
        options: { ...options, checkpointLocation: checkpoint },
        ...(trigger === 'available-now'
          ? { availableNow: true }
          : { processingTimeInterval: `${trigger.everyMs} milliseconds` }),
      },
    });
    return new SparkStream(session, present(started?.queryId, 'id of the streaming query'));
  }

  async status(): Promise<Message<'StreamStatus'>> {
    return (await this.#command({ status: true })).status ?? {};
  }

  async lastProgress(): Promise<StreamProgress | undefined> {
    const [json] = (await this.#command({ lastProgress: true })).recentProgress?.recentProgressJson ?? [];
    return json ? JSON.parse(json) : undefined;
  }

  /** Whether the query ended within `timeoutMs`. If it failed, this throws its error. */
  async awaitTermination(timeoutMs: number, signal?: AbortSignal): Promise<boolean> {
    return (await this.#command({ awaitTermination: { timeoutMs } }, signal)).awaitTermination?.terminated ?? false;
  }

  async stop(): Promise<void> {
    await this.#command({ stop: true });
  }

  async #command(command: Message<'StreamCommand'>, signal?: AbortSignal): Promise<Message<'StreamResult'>> {
    const streamingQueryCommand = { queryId: this.#queryId, ...command };
    return (await send(this.#session, { streamingQueryCommand }, signal)).streamingQueryCommandResult ?? {};
  }
}
