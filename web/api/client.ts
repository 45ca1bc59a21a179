import type { ErrorReport } from '../../src/core/errors.ts';

const TOKEN_KEY = 'riffle.token';

/** The token lasts as long as the tab, and never enters a link. */
export const setToken = (token: string) => sessionStorage.setItem(TOKEN_KEY, token);

export const UNREACHABLE: ErrorReport = {
  name: 'NetworkError',
  code: 'unreachable',
  message: 'The service did not answer.',
  hint: 'Check that riffle serve is still running.',
};

/** The service's own account of why a request failed. */
class ApiError extends Error {
  readonly report: ErrorReport;

  constructor(report: ErrorReport) {
    super(report.message);
    this.report = report;
  }
}

export const reportOf = (error: unknown) => (error instanceof ApiError ? error.report : UNREACHABLE);

type Options = Readonly<{ body?: object; signal?: AbortSignal }>;

/** A GET, or with a body a POST. Paths are relative, so the page also works under a proxy's prefix. */
export async function request<T>(path: string, { body, signal }: Options = {}): Promise<T> {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const response = await fetch(path, {
    method: body ? 'POST' : 'GET',
    headers: {
      ...(body && { 'content-type': 'application/json' }),
      ...(token && { authorization: `Bearer ${token}` }),
    },
    body: body && JSON.stringify(body),
    signal,
  });
  const reply = await response.json();
  if (!response.ok) throw new ApiError(reply.error ?? UNREACHABLE);
  return reply;
}
