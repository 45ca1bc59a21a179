import { Command } from 'commander';
import { checkDestination, checkDistinct, type FileVerdict, saveText } from '../../index.ts';
import { EXIT, exitStatusOf } from '../failure.ts';
import {
  addEngineOption,
  addPageOptions,
  addSettingsOptions,
  checkSetTables,
  example,
  type JobFlags,
} from '../options.ts';
import { checkOutput, exitStatusOfReport, formatOf, print, printPage } from '../output.ts';
import { painterFor } from '../render/style.ts';
import { fileText, junitXml, summaryText } from '../render/verification.ts';
import { withRiffle } from '../run.ts';
import { addParameterOption, type ParameterFlags, parametersFrom } from '../statement.ts';

type Flags = JobFlags & ParameterFlags & Readonly<{ junit?: string; strict?: boolean }>;

export const command = new Command('verify')
  .description('compare every .sql file in a folder across engines, and with the saved output beside it')
  .argument('<dir>', 'the folder of queries')
  .option('--junit <file>', 'also write a JUnit XML report')
  .option('--strict', 'count an undetermined verdict as a difference');
addEngineOption(command, 'engines, with commas (default: all that are available)');
addSettingsOptions(addPageOptions(addParameterOption(command)));
example(
  command,
  'riffle verify demo/checks --data demo/data',
  'riffle verify jobs --data warehouse --engine hadoop,spark --junit verify.xml',
);

command.action((folder: string, flags: Flags) =>
  withRiffle(flags, async (riffle, run) => {
    await checkSetTables(riffle, flags);
    const outputs = [flags.output, flags.junit].filter((path) => path !== undefined);
    for (const output of outputs) await checkOutput(riffle, { output });
    if (flags.junit !== undefined && flags.output !== undefined) await checkDistinct(flags.junit, [flags.output]);
    const isLive = formatOf(flags) !== 'json' && flags.output === undefined;
    const results: FileVerdict[] = [];
    // Until every file has been seen, as when the pipe is closed early, the check has not passed.
    process.exitCode = EXIT.failed;
    for await (const result of riffle.verify(folder, {
      ...run,
      engines: flags.engine,
      parameters: parametersFrom(flags),
    })) {
      results.push(result);
      if (isLive) await print(await fileText(result, painterFor(process.stdout)));
    }
    process.exitCode = exitStatusOfAll(results, flags);
    const inputs = results.flatMap(({ file, expected }) => [file, expected ?? file]);
    for (const output of outputs) await checkDestination(output, inputs);
    if (flags.junit !== undefined) await saveText(flags.junit, await junitXml(results), riffle.settings);
    await printPage(riffle, results, flags, async (paint) => {
      const files = isLive ? [] : await Promise.all(results.map((result) => fileText(result, paint)));
      return files.join('') + summaryText(results);
    });
  }),
);

/** A difference outranks a faulty query, which outranks a failed engine. */
function exitStatusOfAll(results: readonly FileVerdict[], { strict }: Flags): number {
  const statuses = results.map((result) => {
    const status = result.error ? exitStatusOf(result.error) : exitStatusOfReport(result);
    return status === EXIT.done && strict && result.verdict.status === 'undetermined' ? EXIT.differ : status;
  });
  return [EXIT.differ, EXIT.usage, EXIT.failed].find((status) => statuses.includes(status)) ?? EXIT.done;
}
