import { type ServiceError, status } from '@grpc/grpc-js';
import { EngineError, QueryError, type RiffleError } from '../../../core/errors.ts';
import { decode, type Message } from './protocol.ts';

export const isServiceError = (error: unknown): error is ServiceError =>
  error instanceof Error && 'details' in error && 'metadata' in error;

/** The id under which the server keeps an error's chain of causes. */
export function errorIdOf({ metadata }: ServiceError): string | undefined {
  const [bytes] = metadata.get('grpc-status-details-bin');
  const info = bytes instanceof Buffer ? decode('Status', bytes).details?.[0]?.value : undefined;
  return info && decode('ErrorInfo', info).metadata?.errorId;
}

/** The messages of an error and of its causes, outermost first. */
export function causesOf({ rootErrorIdx, errors = [] }: Message<'FetchErrorDetailsResponse'>): string[] {
  const messages: string[] = [];
  for (let error = errors[rootErrorIdx ?? -1]; error; error = errors[error.causeIdx ?? -1]) {
    messages.push(error.message ?? error.errorTypeHierarchy?.[0] ?? '');
  }
  return messages;
}

/** Explains a call that Spark itself never answered; undefined if it did. */
export function connectionError(error: ServiceError, endpoint: string, hint: string): EngineError | undefined {
  const reason = error.details.replace(/^.*Last error: |\.? ?(Resolution note:.*)?$/gs, '');
  const failure = (code: string, message: string, advice = hint) => new EngineError({ code, message, hint: advice });
  switch (error.code) {
    case status.UNAUTHENTICATED:
    case status.PERMISSION_DENIED:
      return failure('spark-refused', `Spark at ${endpoint} refused the login.`, 'Check the token in spark.remote.');
    case status.UNIMPLEMENTED:
      return failure('spark-unavailable', `The server at ${endpoint} is not Spark Connect 4.`);
    case status.DEADLINE_EXCEEDED:
      return failure('spark-unavailable', `Spark at ${endpoint} does not answer.`);
    case status.UNAVAILABLE:
    case status.CANCELLED:
      return failure('spark-unavailable', `Spark at ${endpoint} cannot be reached: ${reason}.`);
    default:
      return /RST_STREAM|ECONNRESET/.test(reason)
        ? failure('spark-unavailable', `The connection to Spark at ${endpoint} was lost.`)
        : undefined;
  }
}

/** Spark could not read a file. The tables' own reader can say where and why. */
export const READ_FAILURE = 'spark-read-failed';
/** The result is larger than the driver may collect. */
export const RESULT_TOO_LARGE = 'spark-result-too-large';

/** Drops the class, the Java stack, the generated SQL, and advice on settings that Riffle fixes. */
function plainly(message: string): string {
  const [first = ''] = message.split(/ SQLSTATE: |\n\s*at |\n== |\n\nJVM stacktrace|\nDriver stacktrace/);
  return first
    .replace(/^\[[A-Z_\d.]+\] /, '')
    .replace(/ ?(If necessary|To bypass)[^.]*"spark\.sql\.ansi\.enabled".*$/s, '')
    .trim()
    .slice(0, 1000);
}

/** SQLSTATE classes for faults of the query: unsupported, cardinality, data, syntax or access, limits, and raised. */
const QUERY_FAULT = /^\[([A-Z_\d.]+)\] .* SQLSTATE: (?:0A|21|22|42|54|P0)/s;
const READ_FAULT = /^\[(FAILED_READ_FILE|MALFORMED_|PATH_NOT_FOUND|CANNOT_READ_FILE)/;

/** Turns Spark's error, given as its chain of messages, into ours. */
export function fromSpark(messages: readonly string[]): RiffleError {
  const [outermost, innermost] = [plainly(messages[0] ?? ''), plainly(messages.at(-1) ?? '')];
  const full = outermost.includes(innermost) ? outermost : `${outermost} Cause: ${innermost}`;
  if (messages.some((message) => READ_FAULT.test(message))) {
    return new EngineError({ code: READ_FAILURE, message: `Spark failed: ${full}` });
  }
  if (messages.some((message) => message.includes('spark.driver.maxResultSize'))) {
    return new EngineError({ code: RESULT_TOO_LARGE, message: `Spark failed: ${full}` });
  }
  for (const message of messages.toReversed()) {
    const [, name] = QUERY_FAULT.exec(message) ?? [];
    if (name) return new QueryError({ code: name.toLowerCase().replace(/[_.]/g, '-'), message: plainly(message) });
  }
  return new EngineError({ code: 'spark-failed', message: `Spark failed: ${full}` });
}
