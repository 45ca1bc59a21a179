import { useEffect, useState } from 'react';
import { reportOf, request } from '../api/client.ts';
import type { ErrorReport } from '../api/types.ts';

export type Loaded<T> = Readonly<{ value?: T; error?: ErrorReport }>;

/** The reply to a request, which is repeated when its path or body changes. Empty while loading, or with no path. */
export function useRequest<T>(path: string | undefined, body?: object): Loaded<T> {
  const key = JSON.stringify({ path, body });
  const [loaded, setLoaded] = useState<Loaded<T> & { key?: string }>({});
  useEffect(() => {
    const { path, body } = JSON.parse(key);
    if (!path) return;
    const controller = new AbortController();
    request<T>(path, { body, signal: controller.signal }).then(
      (value) => setLoaded({ key, value }),
      (error) => controller.signal.aborted || setLoaded({ key, error: reportOf(error) }),
    );
    return () => controller.abort();
  }, [key]);
  return loaded.key === key ? loaded : {};
}
