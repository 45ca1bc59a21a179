import { type EngineRun, printable, type SparkOperator } from '../../index.ts';
import { clip, counted, indent, type Paint } from './style.ts';

/** The steps in the order applied, then the plan that Spark ran with its real row counts. */
export function sparkText({ steps = [], physicalPlan }: EngineRun, paint: Paint): string {
  const room = Math.max(50, (process.stdout.columns || 120) - 23);
  const lines = steps.map(
    ({ kind, code }, i) =>
      `${String(i + 1).padStart(2)} ${paint(kind === 'action' ? 'yellow' : 'dim', kind.padEnd(14))}  ${clip(printable(code.replace(/\s*\n\s*/g, ' ')), room)}\n`,
  );
  return (
    lines.join('') + (physicalPlan ? `\n${paint('dim', 'as Spark ran it')}\n${operatorText(physicalPlan, paint)}` : '')
  );
}

/** A chain of operators stays in one column; only the inputs of a join or union are indented. */
function operatorText({ name, rows, children }: SparkOperator, paint: Paint): string {
  const inputs = children.map((child) => operatorText(child, paint));
  const below = inputs.length === 1 ? inputs : inputs.map((input) => `- ${indent(input).slice(2)}`);
  return `${printable(name)}${rows === undefined ? '' : paint('dim', `  ${counted(rows, 'row')}`)}\n${below.join('')}`;
}
