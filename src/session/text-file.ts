import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { InputError, messageOf } from '../core/errors.ts';

const MAX_BYTES = 4 * 2 ** 20;

/** Reads a query or settings file, or the stream given in its place, as UTF-8 without its byte order mark. */
export async function readTextFile(
  name: string,
  stream: AsyncIterable<Buffer> = createReadStream(name),
): Promise<string> {
  const refuse = (reason: string) => new InputError({ code: 'unreadable', message: `Cannot read ${name}: ${reason}.` });
  const blocks: Buffer[] = [];
  let size = 0;
  try {
    for await (const block of stream) {
      size += block.length;
      if (size > MAX_BYTES) break;
      blocks.push(block);
    }
  } catch (error) {
    throw refuse(getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? messageOf(error));
  }
  if (size > MAX_BYTES) throw refuse('it is larger than 4 MiB');
  const bytes = Buffer.concat(blocks);
  if (!isUtf8(bytes)) throw refuse('it is not UTF-8 text');
  return new TextDecoder().decode(bytes);
}
