import { EngineError, messageOf, RiffleError } from '../../../core/errors.ts';
import { Unavailable } from '../errors.ts';

type Cause = Error & Readonly<{ code?: string; apiId?: string; errors?: readonly Cause[] }>;

/** The error and those inside it, outermost first. */
function causesOf(error: unknown): Cause[] {
  if (!(error instanceof Error)) return [];
  return [error, ...[...((error as Cause).errors ?? []), error.cause].flatMap(causesOf)];
}

/** Faults that waiting does not mend, by Kafka's or Node's name for them, or the client's message. */
const REFUSALS: readonly (readonly [RegExp, code: string, hint: string])[] = [
  [/SASL/, 'kafka-login', 'Check --sasl, RIFFLE_KAFKA_USERNAME and RIFFLE_KAFKA_PASSWORD.'],
  [/AUTHORIZATION_FAILED/, 'kafka-denied', 'The user needs Describe and Read on the topic.'],
  [/CERT|ERR_SSL|ERR_OSSL|UNABLE_TO_VERIFY|requires TLS/, 'kafka-tls', 'Check --tls and --ca-file.'],
  [/UNSUPPORTED_VERSION/, 'kafka-version', 'The collector needs Kafka 3.1 or newer.'],
];

/** Keeps only the text of the client's error, whose objects could lead to the login. */
export function fromKafka(error: unknown, brokers: readonly string[]): RiffleError {
  if (error instanceof RiffleError) return error;
  const causes = causesOf(error);
  const detail = messageOf(causes.at(-1) ?? error).trim();
  const where = `Kafka at ${brokers.join(', ')}`;
  const names = causes.map(({ code, apiId, message }) => `${code} ${apiId} ${message}`);
  // A broker that goes down during the login fails it too, but then the cause is the network.
  const isNetwork = /PLT_KFK_NETWORK|ECONN|EPIPE/.test(names.at(-1) ?? '');
  const [, code, hint] = (!isNetwork && REFUSALS.find(([pattern]) => names.some((name) => pattern.test(name)))) || [];
  if (code) return new EngineError({ code, message: `Cannot use ${where}: ${detail}`, hint });
  return new Unavailable({
    code: 'kafka-unavailable',
    message: `${where} does not answer: ${detail}`,
    hint: 'Check --brokers, --tls and --sasl, or start a local broker with: riffle services up kafka',
  });
}
