import protobuf from 'protobufjs/light.js';

/**
 * The part of the Spark Connect protocol that Riffle uses: each message's fields, with their numbers and types.
 * Names are those of Spark's `.proto` files in camel case, and a cluster test checks all of it against them.
 */
export const MESSAGES = {
  Empty: {},
  UserContext: { userId: [1, 'string'] },
  KeyValue: { key: [1, 'string'], value: [2, 'string'] },

  Expression: { expressionString: [4, 'ExpressionString'] },
  ExpressionString: { expression: [1, 'string'] },
  SortOrder: { child: [1, 'Expression'], direction: [2, 'SortDirection'], nullOrdering: [3, 'NullOrdering'] },

  Relation: {
    common: [1, 'RelationCommon'],
    read: [2, 'Read'],
    project: [3, 'Project'],
    filter: [4, 'Filter'],
    join: [5, 'Join'],
    setOp: [6, 'SetOperation'],
    sort: [7, 'Sort'],
    limit: [8, 'Limit'],
    aggregate: [9, 'Aggregate'],
    sql: [10, 'Sql'],
    offset: [13, 'Offset'],
    range: [15, 'Range'],
    repartition: [17, 'Repartition'],
    hint: [24, 'Hint'],
    repartitionByExpression: [27, 'RepartitionByExpression'],
    chunkedCachedLocalRelation: [45, 'ChunkedCachedLocalRelation'],
  },
  RelationCommon: { planId: [2, 'int64'] },
  Read: { dataSource: [2, 'DataSource'], isStreaming: [3, 'bool'] },
  DataSource: { format: [1, 'string'], schema: [2, 'string'], options: [3, 'string{}'], paths: [4, 'string[]'] },
  Project: { input: [1, 'Relation'], expressions: [3, 'Expression[]'] },
  Filter: { input: [1, 'Relation'], condition: [2, 'Expression'] },
  Join: { left: [1, 'Relation'], right: [2, 'Relation'], joinCondition: [3, 'Expression'], joinType: [4, 'JoinType'] },
  SetOperation: {
    leftInput: [1, 'Relation'],
    rightInput: [2, 'Relation'],
    setOpType: [3, 'SetOpType'],
    isAll: [4, 'bool'],
  },
  Sort: { input: [1, 'Relation'], order: [2, 'SortOrder[]'], isGlobal: [3, 'bool'] },
  Limit: { input: [1, 'Relation'], limit: [2, 'int32'] },
  Offset: { input: [1, 'Relation'], offset: [2, 'int32'] },
  Aggregate: {
    input: [1, 'Relation'],
    groupType: [2, 'GroupType'],
    groupingExpressions: [3, 'Expression[]'],
    aggregateExpressions: [4, 'Expression[]'],
  },
  Sql: { query: [1, 'string'] },
  Range: { end: [2, 'int64'], step: [3, 'int64'], numPartitions: [4, 'int32'] },
  Hint: { input: [1, 'Relation'], name: [2, 'string'] },
  Repartition: { input: [1, 'Relation'], numPartitions: [2, 'int32'], shuffle: [3, 'bool'] },
  RepartitionByExpression: { input: [1, 'Relation'], partitionExprs: [2, 'Expression[]'] },
  ChunkedCachedLocalRelation: { dataHashes: [1, 'string[]'] },

  Command: {
    writeOperation: [2, 'WriteOperation'],
    writeStreamOperationStart: [6, 'WriteStream'],
    streamingQueryCommand: [7, 'StreamCommand'],
  },
  WriteOperation: {
    input: [1, 'Relation'],
    source: [2, 'string'],
    path: [3, 'string'],
    options: [9, 'string{}'],
  },
  WriteStream: {
    input: [1, 'Relation'],
    format: [2, 'string'],
    options: [3, 'string{}'],
    processingTimeInterval: [5, 'string'],
    availableNow: [6, 'bool'],
    path: [11, 'string'],
  },
  StreamId: { id: [1, 'string'], runId: [2, 'string'] },
  StreamCommand: {
    queryId: [1, 'StreamId'],
    status: [2, 'bool'],
    lastProgress: [3, 'bool'],
    stop: [5, 'bool'],
    awaitTermination: [9, 'AwaitTermination'],
  },
  AwaitTermination: { timeoutMs: [2, 'int64'] },
  StreamStarted: { queryId: [1, 'StreamId'] },
  StreamResult: {
    status: [2, 'StreamStatus'],
    recentProgress: [3, 'RecentProgress'],
    awaitTermination: [6, 'Termination'],
  },
  StreamStatus: { statusMessage: [1, 'string'], isDataAvailable: [2, 'bool'], isActive: [4, 'bool'] },
  RecentProgress: { recentProgressJson: [5, 'string[]'] },
  Termination: { terminated: [1, 'bool'] },

  Plan: { root: [1, 'Relation'], command: [2, 'Command'] },
  ExecutePlanRequest: {
    sessionId: [1, 'string'],
    userContext: [2, 'UserContext'],
    plan: [3, 'Plan'],
    operationId: [6, 'string'],
    clientObservedServerSideSessionId: [8, 'string'],
  },
  ExecutePlanResponse: {
    arrowBatch: [2, 'ArrowBatch'],
    metrics: [4, 'Metrics'],
    writeStreamOperationStartResult: [8, 'StreamStarted'],
    streamingQueryCommandResult: [9, 'StreamResult'],
    executionProgress: [18, 'ExecutionProgress'],
  },
  ArrowBatch: { data: [2, 'bytes'] },
  Metrics: { metrics: [1, 'MetricObject[]'] },
  MetricObject: {
    name: [1, 'string'],
    planId: [2, 'int64'],
    parent: [3, 'int64'],
    executionMetrics: [4, 'MetricValue{}'],
  },
  MetricValue: { value: [2, 'int64'] },
  ExecutionProgress: { stages: [1, 'StageInfo[]'] },
  StageInfo: { numTasks: [2, 'int64'], numCompletedTasks: [3, 'int64'] },

  AnalyzePlanRequest: { sessionId: [1, 'string'], userContext: [2, 'UserContext'], sparkVersion: [10, 'Empty'] },
  AnalyzePlanResponse: { sparkVersion: [8, 'SparkVersion'] },
  SparkVersion: { version: [1, 'string'] },

  ConfigRequest: { sessionId: [1, 'string'], userContext: [2, 'UserContext'], operation: [3, 'ConfigOperation'] },
  ConfigOperation: { set: [1, 'ConfigSet'], getOption: [4, 'ConfigGet'] },
  ConfigSet: { pairs: [1, 'KeyValue[]'] },
  ConfigGet: { keys: [1, 'string[]'] },
  ConfigResponse: { pairs: [2, 'KeyValue[]'], serverSideSessionId: [4, 'string'] },

  AddArtifactsRequest: { sessionId: [1, 'string'], userContext: [2, 'UserContext'], batch: [3, 'ArtifactBatch'] },
  ArtifactBatch: { artifacts: [1, 'Artifact[]'] },
  Artifact: { name: [1, 'string'], data: [2, 'ArtifactChunk'] },
  ArtifactChunk: { data: [1, 'bytes'], crc: [2, 'int64'] },

  InterruptRequest: {
    sessionId: [1, 'string'],
    userContext: [2, 'UserContext'],
    interruptType: [4, 'InterruptType'],
    operationId: [6, 'string'],
  },
  SessionRequest: { sessionId: [1, 'string'], userContext: [2, 'UserContext'] },
  CloneSessionResponse: { newSessionId: [3, 'string'], newServerSideSessionId: [4, 'string'] },

  FetchErrorDetailsRequest: { sessionId: [1, 'string'], userContext: [2, 'UserContext'], errorId: [3, 'string'] },
  FetchErrorDetailsResponse: { rootErrorIdx: [1, 'int32'], errors: [2, 'ServerError[]'] },
  ServerError: { errorTypeHierarchy: [1, 'string[]'], message: [2, 'string'], causeIdx: [4, 'int32'] },

  // gRPC's own `google.rpc.Status`, whose `ErrorInfo` holds the id of an error's details.
  Status: { details: [3, 'Any[]'] },
  Any: { value: [2, 'bytes'] },
  ErrorInfo: { metadata: [3, 'string{}'] },
} as const;

/** Each value's name is the end of Spark's name for it. */
export const ENUMS = {
  SortDirection: { ASCENDING: 1, DESCENDING: 2 },
  NullOrdering: { FIRST: 1, LAST: 2 },
  JoinType: { INNER: 1, FULL_OUTER: 2, LEFT_OUTER: 3, LEFT_ANTI: 5, LEFT_SEMI: 6 },
  SetOpType: { UNION: 2 },
  GroupType: { GROUPBY: 1 },
  InterruptType: { OPERATION_ID: 3 },
} as const;

/** Each method's request and response. */
export const METHODS = {
  ExecutePlan: ['ExecutePlanRequest', 'ExecutePlanResponse'],
  AnalyzePlan: ['AnalyzePlanRequest', 'AnalyzePlanResponse'],
  Config: ['ConfigRequest', 'ConfigResponse'],
  AddArtifacts: ['AddArtifactsRequest', 'Empty'],
  Interrupt: ['InterruptRequest', 'Empty'],
  CloneSession: ['SessionRequest', 'CloneSessionResponse'],
  ReleaseSession: ['SessionRequest', 'Empty'],
  FetchErrorDetails: ['FetchErrorDetailsRequest', 'FetchErrorDetailsResponse'],
} as const;

type Messages = typeof MESSAGES;
type Scalars = { string: string; bool: boolean; int32: number; int64: number; bytes: Uint8Array };

type Value<Type> = Type extends `${infer Item}[]`
  ? readonly Value<Item>[]
  : Type extends `${infer Item}{}`
    ? Readonly<Record<string, Value<Item>>>
    : Type extends keyof Scalars
      ? Scalars[Type]
      : Type extends keyof typeof ENUMS
        ? keyof (typeof ENUMS)[Type]
        : Type extends keyof Messages
          ? Message<Type>
          : never;

/** A message as a plain object. A field that has its type's default value is absent. */
export type Message<Name extends keyof Messages> = {
  readonly [Field in keyof Messages[Name]]?: Messages[Name][Field] extends readonly [number, infer Type]
    ? Value<Type>
    : never;
};

export type Method = keyof typeof METHODS;
export type Request<M extends Method> = Message<(typeof METHODS)[M][0]>;
export type Response<M extends Method> = Message<(typeof METHODS)[M][1]>;

/** How deep messages may nest on a Spark server. Each DataFrame step takes two levels. */
export const MAX_NESTING = 1024;
protobuf.util.recursionLimit = MAX_NESTING;

function declareField(name: string, id: number, type: string) {
  if (type.endsWith('{}')) return new protobuf.MapField(name, id, 'string', type.slice(0, -2));
  return type.endsWith('[]')
    ? new protobuf.Field(name, id, type.slice(0, -2), 'repeated')
    : new protobuf.Field(name, id, type);
}

export const schema = new protobuf.Root();
for (const [name, values] of Object.entries(ENUMS)) schema.add(new protobuf.Enum(name, values));
for (const [name, fields] of Object.entries(MESSAGES)) {
  const type = new protobuf.Type(name);
  for (const [field, [id, fieldType]] of Object.entries(fields)) type.add(declareField(field, id, fieldType));
  schema.add(type);
}

export function encode<Name extends keyof Messages>(name: Name, message: Message<Name>): Buffer {
  const type = schema.lookupType(name);
  return type.encode(type.fromObject(message)).finish() as Buffer;
}

export function decode<Name extends keyof Messages>(name: Name, bytes: Uint8Array): Message<Name> {
  const type = schema.lookupType(name);
  return type.toObject(type.decode(bytes), { longs: Number, enums: String }) as Message<Name>;
}
