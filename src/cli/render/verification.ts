import { type FileVerdict, printable } from '../../index.ts';
import { EXIT } from '../failure.ts';
import { exitStatusOfReport } from '../output.ts';
import { errorText } from './error.ts';
import { causeText, VERDICT_COLOURS } from './report.ts';
import { counted, duration, indent, type Paint } from './style.ts';

const STATUSES = ['agree', 'differ', 'undetermined', 'error'] as const;

/** A file whose engines could not all run is an error, unless those that did run differ. */
const statusOf = (result: FileVerdict): (typeof STATUSES)[number] =>
  result.error || exitStatusOfReport(result) === EXIT.failed ? 'error' : result.verdict.status;

async function detailText(result: FileVerdict): Promise<string> {
  const failures = Object.entries(result.runs).flatMap(([engine, { error }]) =>
    error ? [`${engine}: ${errorText(error)}`] : [],
  );
  return [result.error ? errorText(result.error) : await causeText(result.verdict, result.columns), ...failures].join(
    '',
  );
}

/** One line for a file that passed; with the reasons for one that did not. */
export async function fileText(result: FileVerdict, paint: Paint): Promise<string> {
  const status = statusOf(result);
  const parties = [
    ...(result.expected ? [printable(result.expected)] : []),
    ...Object.keys(result.runs),
    duration(result.timeMs),
  ];
  const label = paint(status === 'error' ? 'red' : VERDICT_COLOURS[status], status.padEnd(12));
  return `${label}  ${printable(result.file)}  ${paint('dim', parties.join(', '))}\n${status === 'agree' ? '' : indent(await detailText(result))}`;
}

const countOf = (results: readonly FileVerdict[], status: string) =>
  results.filter((result) => statusOf(result) === status).length;

export const summaryText = (results: readonly FileVerdict[]) =>
  `\n${counted(results.length, 'file')}: ${STATUSES.map((status) => `${countOf(results, status)} ${status}`).join(', ')}\n`;

/** XML 1.0 cannot hold some characters at all, even as references. */
const xml = (text: string) =>
  text
    .replace(/[^\P{Cc}\n\t]|[\p{Cs}\ufffe\uffff]/gu, '\ufffd')
    .replace(/[<>&"]/g, (char) => `&#${char.charCodeAt(0)};`);

const JUNIT_TAGS = { differ: 'failure', error: 'error', undetermined: 'skipped' } as const;

export async function junitXml(results: readonly FileVerdict[]): Promise<string> {
  const seconds = (ms: number) => (ms / 1000).toFixed(3);
  const cases = results.map(async (result) => {
    const status = statusOf(result);
    const start = `<testcase classname="riffle.verify" name="${xml(result.file)}" time="${seconds(result.timeMs)}"`;
    if (status === 'agree') return `    ${start}/>\n`;
    const message = xml(result.error?.message ?? result.verdict.cause ?? status);
    const tag = JUNIT_TAGS[status];
    return `    ${start}>\n      <${tag} message="${message}">${xml(await detailText(result))}</${tag}>\n    </testcase>\n`;
  });
  const time = seconds(results.reduce((total, { timeMs }) => total + timeMs, 0));
  const [failures, errors, skipped] = ['differ', 'error', 'undetermined'].map((status) => countOf(results, status));
  const counts = `tests="${results.length}" failures="${failures}" errors="${errors}" skipped="${skipped}" time="${time}"`;
  const suite = `  <testsuite name="riffle verify" ${counts}>\n${(await Promise.all(cases)).join('')}  </testsuite>\n`;
  return `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites>\n${suite}</testsuites>\n`;
}
