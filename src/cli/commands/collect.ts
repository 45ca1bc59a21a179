import { Command, Option } from 'commander';
import { InputError } from '../../core/errors.ts';
import { type CollectOptions, collect, DEFAULT_STORE, type SaslMechanism } from '../../index.ts';
import { example, type SettingsFlags, settingsFrom } from '../options.ts';
import { warn } from '../output.ts';
import { stopProgress } from '../progress.ts';
import { counted } from '../render/style.ts';
import { interruptible } from '../run.ts';

type Flags = SettingsFlags &
  Pick<CollectOptions, 'topic' | 'store' | 'untilCaughtUp' | 'acceptGap' | 'engine' | 'checkpoint'> &
  Readonly<{ brokers: string; tls?: boolean; caFile?: string; certFile?: string; keyFile?: string; sasl?: string }>;

export const command = new Command('collect')
  .description('store each {"record","metric","time"} message of a Kafka topic exactly once')
  .option('--brokers <host:port,...>', "Kafka's brokers", '127.0.0.1:9092')
  .option('--topic <name>', 'the topic', 'records')
  .option('--store <store>', 'a folder, or cassandra://HOST:PORT/KEYSPACE', DEFAULT_STORE)
  .option('--until-caught-up', 'stop at the end of the topic')
  .option('--accept-gap', 'go on past messages that Kafka deleted before they were collected')
  .optionsGroup('Security:')
  .option('--tls', 'connect to Kafka with TLS; each of the next three implies it')
  .option('--ca-file <pem>', "the authority that signed the brokers' certificates")
  .option('--cert-file <pem>', "this client's certificate")
  .option('--key-file <pem>', "this client's key")
  .addOption(
    new Option('--sasl <mechanism>', 'log in as $RIFFLE_KAFKA_USERNAME with $RIFFLE_KAFKA_PASSWORD').choices([
      'plain',
      'scram-sha-256',
      'scram-sha-512',
    ]),
  )
  .optionsGroup('Spark:')
  .addOption(new Option('-e, --engine <name>', 'spark collects with Structured Streaming').choices(['duckdb', 'spark']))
  .option('--checkpoint <dir>', 'a folder that Spark and Riffle share (default: in the cache folder)')
  .option('--spark-remote <address>', 'a Spark Connect server, such as sc://host:15002')
  .option('--config <file>', 'the settings file (default: riffle.yaml, if there is one)')
  .optionsGroup('Options:');
example(
  command,
  'riffle collect --topic records --until-caught-up',
  'riffle collect --brokers kafka:9092 --store cassandra://db:9042/metrics',
);

/** The login is never a flag, which other users of the machine could see. */
function saslOf({ sasl }: Flags): CollectOptions['sasl'] {
  if (!sasl) return undefined;
  const { RIFFLE_KAFKA_USERNAME: username, RIFFLE_KAFKA_PASSWORD: password } = process.env;
  if (username && password) return { mechanism: sasl.toUpperCase() as SaslMechanism, username, password };
  const hint = 'Set RIFFLE_KAFKA_USERNAME and RIFFLE_KAFKA_PASSWORD.';
  throw new InputError({ code: 'usage', message: '--sasl needs a user name and a password.', hint });
}

command.action((flags: Flags) =>
  interruptible(async (run) => {
    const { caFile, certFile, keyFile } = flags;
    const { events, deadLetters } = await collect({
      ...flags,
      ...run,
      brokers: flags.brokers.split(',').map((broker) => broker.trim()),
      tls: flags.tls || caFile || certFile || keyFile ? { caFile, certFile, keyFile } : undefined,
      sasl: saslOf(flags),
      spark: (await settingsFrom(flags)).spark,
      onNotice: warn,
    });
    stopProgress();
    const hint = deadLetters > 0 ? ' "riffle dead-letters" lists them.' : '';
    process.stderr.write(`Stored ${counted(events, 'event')} and ${counted(deadLetters, 'dead letter')}.${hint}\n`);
  }),
);
