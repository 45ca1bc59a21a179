import type { Settings } from '../core/settings.ts';
import type { Services } from './manage.ts';

/** The manager of this machine's engines and servers. It loads on demand, since queries have no use for it. */
export const openServices = async (settings?: Settings): Promise<Services> =>
  new (await import('./manage.ts')).Services(settings);
