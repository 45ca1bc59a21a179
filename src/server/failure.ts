import { asRiffleError, type ErrorReport } from '../core/errors.ts';

/** An error on its way to a client: the report that every interface shows, and its HTTP status. */
export class Failure extends Error {
  readonly status: number;
  readonly report: ErrorReport;

  constructor(report: ErrorReport, status = STATUS_BY_NAME[report.name] ?? 500) {
    super(report.message);
    this.status = status;
    this.report = report;
  }
}

const STATUS_BY_NAME: Readonly<Record<string, number>> = { QueryError: 400, InputError: 400, EngineError: 502 };

/** The service's own refusal of a request. */
export const refusal = (status: number, code: string, message: string, hint?: string) =>
  new Failure({ name: 'RequestError', code, message, hint }, status);

export const cancellation = () => refusal(409, 'cancelled', 'The run was cancelled.');

export function toFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  return new Failure(asRiffleError(error).toJSON());
}
