import { open } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

const BLOCK_BYTES = 1 << 20;
const POLL_MS = 10;

/**
 * Yields a file's bytes while `writing` appends to it, and ends or fails with it.
 * The last block waits for the writer's success, so a run that fails early shows nothing.
 */
export async function* followFile(path: string, writing: Promise<unknown>): AsyncGenerator<Buffer> {
  let isWritten = false;
  const written = writing.then(() => {
    isWritten = true;
  });
  // A failure is thrown below, but may come while the consumer has control.
  written.catch(() => {});
  const file = await open(path, 'r').catch((error) => written.then(() => Promise.reject(error)));
  try {
    for (let position = 0; ;) {
      const isComplete = isWritten;
      const unread = (await file.stat()).size - position;
      if (unread > (isComplete ? 0 : BLOCK_BYTES)) {
        const { buffer, bytesRead } = await file.read({
          buffer: Buffer.allocUnsafe(Math.min(unread, BLOCK_BYTES)),
          position,
        });
        position += bytesRead;
        yield buffer.subarray(0, bytesRead);
      } else if (isComplete) return;
      else await Promise.race([written, sleep(POLL_MS, undefined, { ref: false })]);
    }
  } finally {
    await file.close();
  }
}
