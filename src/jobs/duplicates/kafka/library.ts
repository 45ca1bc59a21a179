/** The Kafka client, and how it connects. */
import type { Base } from '@platformatic/kafka';
import { InputError } from '../../../core/errors.ts';
import type { KafkaAccess } from '../options.ts';
import { tlsOptions } from '../tls.ts';

export * as kafka from '@platformatic/kafka';

function checkBroker(address: string): string {
  const match = /^(?:[\w.-]+|\[[\da-f:.]+\])(?::(\d+))?$/i.exec(address);
  if (match && Number(match[1] ?? 9092) < 65_536) return address;
  // The address is not shown: a wrong one may hold a password.
  throw new InputError({ code: 'invalid-broker', message: 'A broker is written as HOST:PORT.' });
}

/** The collector does its own retrying, from the store's positions. */
export const clientOptions = ({ brokers, tls, sasl }: KafkaAccess): ConstructorParameters<typeof Base>[0] => ({
  clientId: 'riffle',
  bootstrapBrokers: brokers.map(checkBroker),
  tls: tls && tlsOptions(tls),
  sasl,
  connectTimeout: 10_000,
  retries: 0,
});
