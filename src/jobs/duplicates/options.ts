/** What the library's users give and get. It imports no driver, whose declarations they would have to compile. */
import type { Progress } from '../../core/report.ts';
import type { EngineName, Settings } from '../../core/settings.ts';

/** PEM files: the authority that signed the server's certificate, and the client's own certificate and key. */
export type TlsFiles = Readonly<{ caFile?: string; certFile?: string; keyFile?: string }>;

export type SaslMechanism = 'PLAIN' | 'SCRAM-SHA-256' | 'SCRAM-SHA-512';

export type KafkaAccess = Readonly<{
  /** `host:port` of one or more brokers. */
  brokers: readonly string[];
  /** `{}` trusts the system's authorities. */
  tls?: TlsFiles;
  sasl?: Readonly<{ mechanism: SaslMechanism; username: string; password: string }>;
}>;

/** What one collector has committed. */
export type Stored = Readonly<{ events: number; deadLetters: number }>;

export type CollectProgress = Progress &
  Stored &
  Readonly<{
    /** Messages a second, since the report before. */
    rate: number;
    /** Offsets that Kafka has and this collector has not read, in its partitions. */
    lag: number;
    partitions: readonly number[];
  }>;

export type CollectOptions = KafkaAccess &
  Readonly<{
    topic: string;
    /** A folder, or `cassandra://HOST:PORT/KEYSPACE`. What is missing is created. */
    store: string;
    /** Stops once the store has all that the topic held at the start. */
    untilCaughtUp?: boolean;
    /** Goes on past messages that Kafka has deleted by the time it starts. A later gap still stops it. */
    acceptGap?: boolean;
    /** `duckdb`, the default, collects in this process; `spark` as a Structured Streaming query. */
    engine?: EngineName;
    spark?: Settings['spark'];
    /** For Spark's checkpoint: a folder that both Spark and Riffle can use. By default, in the user's cache folder. */
    checkpoint?: string;
    /** Commits what has been read and stops. That rejects with the signal's reason only under `untilCaughtUp`. */
    signal?: AbortSignal;
    onProgress?: (progress: CollectProgress) => void;
    /** Things that an operator should know, such as a server being down. */
    onNotice?: (text: string) => void;
  }>;
