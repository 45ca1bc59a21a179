import { writeFailure } from '../../core/write-file.ts';

const ignore = () => {};

/** Resolves when the stream has taken the data, so that a slow reader holds the writer back and no failure is missed. */
export function writeTo(
  stream: NodeJS.WritableStream,
  data: Buffer | string,
  destination: string,
  signal?: AbortSignal,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason);
    signal?.addEventListener('abort', abort);
    // A failed write also emits `error`, which crashes the process if nothing listens.
    stream.once('error', ignore);
    stream.write(data, (error) => {
      signal?.removeEventListener('abort', abort);
      if (error) return reject(writeFailure(error, destination));
      stream.off('error', ignore);
      resolve();
    });
  });
}
