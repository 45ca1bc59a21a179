import type { JobPlan } from '../../../core/report.ts';
import type { Column } from '../../../plan/expr.ts';
import type { Plan } from '../../../plan/plan.ts';
import { inputsOf, nodesOf } from '../../../plan/walk.ts';
import { branchesOf, type Job, sourceName } from './job.ts';
import { fragmentSql } from './print.ts';

const unique = (texts: readonly string[]) => [...new Set(texts)];
const names = (columns: readonly Column[]) => unique(columns.map(({ name }) => name)).join(', ');
const by = (word: string, columns: readonly Column[]) => (columns.length > 0 ? ` ${word} ${names(columns)}` : '');

export function describeJob(job: Job): JobPlan {
  const { name, stage, reducers } = job;
  const branches = branchesOf(stage);
  const reducing = stage.kind === 'reduce' ? stage : undefined;
  return {
    name,
    summary: summaryOf(job),
    inputs: unique(branches.map(({ source }) => sourceName(source))),
    broadcasts: unique(job.broadcasts.map(({ source }) => sourceName(source))),
    shuffleKey: reducing?.shuffles.find(({ key }) => key.length > 0)?.key.map((column) => column.name) ?? [],
    reducers,
    singleReducerReason: reducing?.singleReducerReason,
    mapSql: branches.map(({ source, plan }) => ({ input: sourceName(source), sql: fragmentSql(plan) })),
    reduceSql: reducing && fragmentSql(reducing.plan),
  };
}

function summaryOf({ stage }: Job): string {
  // Before a shuffle, an aggregate or a limit only anticipates the one that the reducers apply.
  const isOwnStep = ({ kind }: Plan) => stage.kind === 'map' || (kind !== 'aggregate' && kind !== 'sort');
  const mapped = unique(branchesOf(stage).flatMap(({ plan }) => inOrder(plan).filter(isOwnStep).flatMap(stepOf)));
  const reduced = stage.kind === 'reduce' ? inOrder(stage.plan).flatMap(stepOf) : [];
  const steps = [...mapped, ...reduced].filter((step, i, all) => step !== all[i - 1]);
  return steps.join(', then ') || 'select';
}

const inOrder = (plan: Plan): Plan[] => [...inputsOf(plan).flatMap(inOrder), plan];

const isBroadcast = (plan: Plan) =>
  nodesOf(plan).every((node) => node.kind !== 'scan' || node.table.name.startsWith('broadcast'));

function stepOf(plan: Plan): string[] {
  switch (plan.kind) {
    case 'filter':
    case 'explode':
      return [plan.kind];
    case 'aggregate':
      return [plan.measures.length > 0 ? `aggregate${by('by', plan.keys)}` : `distinct ${names(plan.keys)}`.trim()];
    case 'window':
      return [`window${by('over', plan.partitionBy)}`];
    case 'join': {
      const how = inputsOf(plan).some(isBroadcast) ? 'broadcast ' : '';
      const key = plan.keys.map(({ left }) => left);
      return [`${how}${plan.type === 'inner' ? '' : `${plan.type} `}join${by('on', key)}`];
    }
    case 'sort': {
      const key = plan.keys.map(({ column }) => column);
      if (plan.limit !== undefined) return [`first ${plan.limit}${by('by', key)}`];
      return key.length > 0 ? [`sort${by('by', key)}`] : [];
    }
    default:
      return [];
  }
}
