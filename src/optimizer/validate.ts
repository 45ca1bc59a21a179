import { InternalError } from '../core/errors.ts';
import { aliasOf, type Column, idsOf } from '../plan/expr.ts';
import type { Query } from '../plan/plan.ts';
import { inputsOf, nodesOf, outputOf, readsOf } from '../plan/walk.ts';

/** Checks that each node reads only what its inputs emit, so that a wrong rule fails here and not inside an engine. */
export function validate({ plan, outputs }: Query): void {
  const check = (reader: string, read: readonly Column[], available: readonly Column[]) => {
    const ids = idsOf(available);
    const missing = read.find(({ id }) => !ids.has(id));
    if (missing) throw new InternalError(`The plan's ${reader} reads ${aliasOf(missing)}, which its input lacks.`);
    if (ids.size < available.length) throw new InternalError(`The plan's ${reader} gets a column twice.`);
  };
  for (const node of nodesOf(plan)) check(node.kind, readsOf(node), inputsOf(node).flatMap(outputOf));
  check(
    'result',
    outputs.map(({ column }) => column),
    outputOf(plan),
  );
}
