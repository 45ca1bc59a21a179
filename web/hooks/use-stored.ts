import { useState } from 'react';

const storageKey = (name: string) => `riffle.v1.${name}`;

function read<T>(name: string, fallback: T): T {
  try {
    return JSON.parse(localStorage.getItem(storageKey(name)) ?? 'null') ?? fallback;
  } catch {
    return fallback;
  }
}

/** State that the browser remembers. An update starts from what is stored, so that two tabs lose nothing. */
export function useStored<T>(name: string, initial: T): [T, (update: (current: T) => T) => void] {
  const [value, setValue] = useState(() => read(name, initial));
  const store = (update: (current: T) => T) => {
    const next = update(read(name, value));
    setValue(next);
    try {
      localStorage.setItem(storageKey(name), JSON.stringify(next));
    } catch {
      // With storage full or turned off, the value still lasts until the page closes.
    }
  };
  return [value, store];
}
