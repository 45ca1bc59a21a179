import type { SparkStep } from '../../core/report.ts';
import type { Frame } from './connect/frame.ts';

/** What makes Spark run a DataFrame. `code` is given the variable that holds it. */
export type Action = Readonly<{ name: string; code: (frame: string) => string }>;

export const COLLECT: Action = { name: 'collect', code: (frame) => `rows = ${frame}.collect()` };

/** The transformations that build a DataFrame, in the order applied, then its action. Each is a line of PySpark. */
export function stepsOf(root: Frame, action: Action): SparkStep[] {
  const steps: SparkStep[] = [];
  const variables = new Map<Frame, string>();
  const variableOf = (frame: Frame): string => {
    const known = variables.get(frame);
    if (known) return known;
    const code = frame.code(...frame.inputs.map(variableOf));
    const variable = `df${steps.length + 1}`;
    variables.set(frame, variable);
    steps.push({ kind: 'transformation', name: frame.name, code: `${variable} = ${code}` });
    return variable;
  };
  const code = action.code(variableOf(root));
  return [...steps, { kind: 'action', name: action.name, code }];
}
