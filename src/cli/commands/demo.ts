import { relative } from 'node:path';
import { Command } from 'commander';
import { shellWord } from '../../core/shell.ts';
import { DEMO, type EngineName, type Riffle } from '../../index.ts';
import { addEngineOption, type EngineFlags, example } from '../options.ts';
import { exitStatusOfReport, print } from '../output.ts';
import { reportText } from '../render/report.ts';
import { indent, painterFor } from '../render/style.ts';
import { type CommandRun, withRiffle } from '../run.ts';

export const command = new Command('demo').description('compare the engines on a small invented data set');
addEngineOption(command, 'engines, with commas (default: all that are available)');
example(command, 'riffle demo');

const SERVICES = ['hadoop', 'spark'] as const;

/** Tables this small would need no shuffle, which is what the demo is there to show. */
const SETTINGS = { data: DEMO.data, tables: {}, reducers: 2, splitBytes: 4096, broadcastBytes: 0 };

command.action(({ engine }: EngineFlags) =>
  withRiffle(
    {},
    (riffle, run) => showDemo(riffle, engine, run),
    (settings) => ({ ...settings, ...SETTINGS }),
  ),
);

async function showDemo(riffle: Riffle, engines: EngineFlags['engine'], run: CommandRun): Promise<void> {
  const paint = painterFor(process.stdout);
  const missing = new Set<string>();
  for (const { title, sql } of DEMO.queries) {
    await print(`${paint(['bold', 'inverse'], ` ${title} `)}\n${sql}\n\n`);
    const report = await riffle.report(sql, { ...run, engines, maxRows: 6 });
    for (const name of Object.keys(report.unavailable ?? {})) missing.add(name);
    process.exitCode ||= exitStatusOfReport(report);
    await print(`${await reportText({ ...report, unavailable: {} }, paint)}\n`);
  }
  await print(`${paint(['bold', 'inverse'], ' Next ')}\n${nextSteps(SERVICES.filter((name) => missing.has(name)))}`);
}

function nextSteps(missing: readonly EngineName[]): string {
  const data = shellWord(relative('.', DEMO.data) || '.');
  const step = (purpose: string, line: string) => `${purpose}\n${indent(`npx riffle ${line}`)}\n`;
  return [
    missing.length > 0 &&
      step(
        `"pipes" runs Hadoop's tasks without Java. To add real ${missing.join(' and ')} (needs Java 25 and Maven):`,
        `services up ${missing.join(' ')}`,
      ),
    step(
      'Try a query of your own:',
      `compare "SELECT movieid, MAX(rating) FROM rating GROUP BY movieid" --data ${data}`,
    ),
    step('Follow a key through the shuffle in your browser:', `serve --data ${data}`),
  ]
    .filter(Boolean)
    .join('');
}
