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

type ServerError = Message<'ServerError'>;

/** An error and its causes, outermost first. */
export function causesOf({ rootErrorIdx, errors = [] }: Message<'FetchErrorDetailsResponse'>): ServerError[] {
  const chain: ServerError[] = [];
  for (let error = errors[rootErrorIdx ?? -1]; error && !chain.includes(error); error = errors[error.causeIdx ?? -1]) {
    chain.push(error);
  }
  return chain;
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

/** The result is larger than the driver may collect. */
export const RESULT_TOO_LARGE = 'spark-result-too-large';

/** Drops the class, the Java stack, the generated SQL, and advice on settings that Riffle fixes. */
function plainly({ message, errorTypeHierarchy }: ServerError): string {
  const text = message || errorTypeHierarchy?.[0] || '';
  const [first = ''] = text.split(/ SQLSTATE: |\n\s*at |\n== |\n\nJVM stacktrace|\s*Driver stacktrace/);
  return first
    .replace(/^\[[A-Z_\d.]+\] /, '')
    .replace(/ ?(If necessary|To bypass|You can set)[^.]*"spark\.sql\.(ansi|legacy)\..*$/s, '')
    .trim()
    .slice(0, 1000);
}

/** SQLSTATE classes for faults of the query: unsupported, cardinality, data, syntax or access, limits, and raised. */
const QUERY_FAULT = /^\[([A-Z_\d.]+)\] .* SQLSTATE: (?:0A|21|22|42|54|P0)/s;
/** What Java's own libraries throw at a value, which Spark passes on without a class. */
const VALUE_FAULT = /\.(ArithmeticException|DateTimeException|PatternSyntaxException|NumberFormatException)$/;
const READ_FAULT = /^\[(FAILED_READ_FILE|MALFORMED_|PATH_NOT_FOUND|CANNOT_READ_FILE)/;
/** The codes that the other engines give the same faults. */
const CODES: readonly (readonly [RegExp, string])[] = [
  [/_BY_ZERO/, 'division-by-zero'],
  [/OVERFLOW|OUT_OF_RANGE|ArithmeticException/, 'overflow'],
  [/^CAST_/, 'invalid-cast'],
  [/Exception$|USER_RAISED/, 'invalid-value'],
];

function faultName({ message = '', errorTypeHierarchy = [] }: ServerError): string | undefined {
  return QUERY_FAULT.exec(message)?.[1] ?? errorTypeHierarchy.find((type) => VALUE_FAULT.test(type));
}

/** Turns Spark's error, given with its causes, into ours. Spark's whole text stays in `cause`. */
export function fromSpark(chain: readonly ServerError[]): RiffleError {
  const cause = new Error(chain.map(({ message }) => message).join('\nCaused by: '));
  const failure = (code: string, parts: readonly (ServerError | undefined)[], hint?: string) => {
    const texts = new Set(parts.map((part) => plainly(part ?? {})));
    return new EngineError({ code, message: `Spark failed: ${[...texts].join(' ')}`, hint, cause });
  };
  const reading = chain.find(({ message = '' }) => READ_FAULT.test(message));
  if (reading) return failure('spark-read-failed', [reading, chain.at(-1)]);
  if (cause.message.includes('spark.driver.maxResultSize')) {
    return failure(RESULT_TOO_LARGE, [chain.at(-1)], "Name the cluster's HDFS in pathconfig, or write to it with -o.");
  }
  for (const error of chain) {
    const name = faultName(error);
    if (!name) continue;
    const code = CODES.find(([pattern]) => pattern.test(name))?.[1] ?? name.toLowerCase().replace(/[_.]/g, '-');
    return new QueryError({ code, message: plainly(error), cause });
  }
  return failure('spark-failed', [chain.at(-1)]);
}
