import type { Progress } from '../core/report.ts';
import { printable } from '../index.ts';

/** A terminal gets one line that is redrawn; a log gets a new line now and then. Short runs show nothing. */
const onTerminal = process.stderr.isTTY && process.env.TERM !== 'dumb';
const QUIET_MS = onTerminal ? 400 : 10_000;
const REDRAW_MS = onTerminal ? 100 : 10_000;
const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

let current: { latest: Progress; startedAt: number; timer: NodeJS.Timeout; isDrawn: boolean } | undefined;

let isMidLine = false;

export function showProgress(progress: Progress): void {
  if (isMidLine) return;
  current ??= {
    latest: progress,
    startedAt: performance.now(),
    timer: setInterval(draw, REDRAW_MS).unref(),
    isDrawn: false,
  };
  current.latest = progress;
}

/** Takes the progress line off the terminal, until the next `showProgress`. Call it before printing. */
export function stopProgress(): void {
  if (current?.isDrawn) process.stderr.write('\r\x1b[K');
  clearInterval(current?.timer);
  current = undefined;
}

/** Makes way for text on the terminal. While that leaves a line unfinished, progress would overwrite it. */
export function makeWayFor(text: string | Buffer): void {
  stopProgress();
  isMidLine = text.lastIndexOf('\n') < text.length - 1;
}

function draw(): void {
  const elapsed = performance.now() - (current?.startedAt ?? 0);
  if (!current || elapsed < QUIET_MS - 10) return;
  const { engine, message, fraction } = current.latest;
  const percent = fraction === undefined ? '' : ` ${Math.floor(fraction * 100)}%`;
  const line = `${engine ? `${engine}: ` : ''}${printable(message)}${percent} (${Math.round(elapsed / 1000)} s)`;
  const frame = FRAMES[Math.floor(elapsed / REDRAW_MS) % FRAMES.length];
  process.stderr.write(
    onTerminal ? `\r${frame} ${line.slice(0, (process.stderr.columns || 80) - 3)}\x1b[K` : `${line}\n`,
  );
  current.isDrawn = onTerminal;
}
