import type { KafkaAccess } from '../options.ts';
import { readPem } from '../tls.ts';
import type { Offsets } from './spark-checkpoint.ts';

const BATCH_MESSAGES = 1_000_000;

const jaasString = (text: string) => `"${text.replace(/["\\]/g, '\\$&').replace(/\n/g, '\\n').replace(/\r/g, '\\r')}"`;

/** Certificates travel as text, so that Spark's machines need no file. */
function securityOptions({ tls, sasl }: KafkaAccess): Record<string, string | undefined> {
  const login = sasl?.mechanism === 'PLAIN' ? 'plain.PlainLoginModule' : 'scram.ScramLoginModule';
  return {
    'kafka.security.protocol': `${sasl ? 'SASL_' : ''}${tls ? 'SSL' : 'PLAINTEXT'}`,
    ...(tls?.caFile && {
      'kafka.ssl.truststore.type': 'PEM',
      'kafka.ssl.truststore.certificates': readPem(tls.caFile),
    }),
    ...(tls?.certFile && {
      'kafka.ssl.keystore.type': 'PEM',
      'kafka.ssl.keystore.certificate.chain': readPem(tls.certFile),
      'kafka.ssl.keystore.key': readPem(tls.keyFile),
    }),
    ...(sasl && {
      'kafka.sasl.mechanism': sasl.mechanism,
      'kafka.sasl.jaas.config': `org.apache.kafka.common.security.${login} required username=${jaasString(sasl.username)} password=${jaasString(sasl.password)};`,
    }),
  };
}

/** The options of Spark's Kafka source. A checkpoint's offsets take the place of `from`. */
export function sourceOptions(access: KafkaAccess, topic: string, from: Offsets): Record<string, string> {
  const options = {
    'kafka.bootstrap.servers': access.brokers
      .map((broker) => (/:\d+$/.test(broker) ? broker : `${broker}:9092`))
      .join(','),
    'kafka.isolation.level': 'read_committed',
    'kafka.allow.auto.create.topics': 'false',
    subscribe: topic,
    startingOffsets: JSON.stringify({ [topic]: from }),
    failOnDataLoss: 'true',
    maxOffsetsPerTrigger: String(BATCH_MESSAGES),
    ...securityOptions(access),
  };
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}
