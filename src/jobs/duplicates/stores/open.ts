import { InputError } from '../../../core/errors.ts';
import { storeFailure } from '../errors.ts';
import { openEmbedded } from './embedded.ts';
import type { Store } from './store.ts';

export type OpenOptions = Readonly<{ create?: boolean; signal?: AbortSignal }>;

async function storeClass(address: string) {
  const scheme = /^([a-z][a-z\d+.-]*):\/\//i.exec(address)?.[1]?.toLowerCase();
  if (scheme === 'cassandra') return (await import('./cassandra/store.ts')).CassandraStore;
  if (scheme === undefined && address !== '') return (await import('./folder/store.ts')).FolderStore;
  throw new InputError({ code: 'invalid-store', message: 'A store is a folder or cassandra://HOST:PORT/KEYSPACE.' });
}

export async function openStore(address: string, { create = false, signal }: OpenOptions = {}): Promise<Store> {
  const kind = await storeClass(address);
  const embedded = await openEmbedded(signal);
  try {
    return await kind.open(address, embedded, create);
  } catch (error) {
    await embedded.workspace.close();
    throw storeFailure(error);
  }
}
