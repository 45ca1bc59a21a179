/** Puts an entry into a map that lives as long as the process, dropping the oldest past `limit`. */
export function remember<T>(memory: Map<string, T>, key: string, value: T, limit = 256): void {
  memory.delete(key);
  memory.set(key, value);
  const [oldest = ''] = memory.keys();
  if (memory.size > limit) memory.delete(oldest);
}
