import { isHdfs } from '../../core/addresses.ts';
import type { TableFile } from '../../plan/table-source.ts';
import { type Reading, textOf } from '../files/contents.ts';
import { escapeRegExp } from '../values/datetimes.ts';

/** Past this size, opening a table must not take a pass over it. */
const MAX_SEARCHED_BYTES = 2 ** 30;

/** Every key in some JSON text, at any depth, as it is written. */
export const keysIn = (text: string) => Array.from(text.matchAll(/"[^"\\\n]{0,200}(?="\s*:)/g), ([key]) => key);

/**
 * Whether JSON files may have a key that is not `known`. No engine would notice a column that the sample lacks, and
 * this search is many times faster than parsing.
 */
export async function mayHaveOtherKeys(files: readonly TableFile[], known: ReadonlySet<string>, reading: Reading) {
  const sampled = files.filter(({ checked, fault, path }) => !checked && !fault && !isHdfs(path));
  if (sampled.reduce((sum, { bytes }) => sum + bytes, 0) > MAX_SEARCHED_BYTES) return false;
  const otherKey = new RegExp(`"\\s*:(?<!(?:${['\\', ...known].map(escapeRegExp).join('|')})"\\s*:)`);
  for (const file of sampled) {
    let rest = '';
    for await (const chunk of textOf(file, reading)) {
      const end = chunk.lastIndexOf('\n') + 1;
      if (end > 0 && otherKey.test(rest + chunk.slice(0, end))) return true;
      rest = end > 0 ? chunk.slice(end) : rest + chunk;
    }
    if (otherKey.test(rest)) return true;
  }
  return false;
}
