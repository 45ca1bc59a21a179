import type { Cell, SqlType } from '../core/types.ts';
import type { Call, Expr } from '../plan/expr.ts';

export type Dialect = 'duckdb' | 'spark';

/**
 * What an argument is implicitly cast to. `numeric` keeps any number as it is, `integral` any whole number, and
 * all `same` arguments of a call widen to their common type.
 */
export type Parameter = SqlType | 'any' | 'numeric' | 'integral' | 'array' | 'same';

/** Parameters by name, in order. `'name?'` may be left out, and `'...name'` stands for any number. */
export type Signature = Readonly<Record<string, Parameter>>;

/** An argument being printed. In a template it is its SQL, and may be repeated freely. */
export type Operand = Readonly<{ expr: Expr; type: SqlType; canFail(): boolean; toString(): string }>;

/** Long enough to name every required argument; look up optional ones with `at`. */
export type Arguments<T> = readonly [T, T, T, T, T, T, ...T[]];

export type Rendering = (args: Arguments<Operand>, type: SqlType) => string;

export type Rewriter = Readonly<{ call: (name: string, ...args: Expr[]) => Expr; now: Date }>;

type Described = Readonly<{
  name: string;
  aliases?: readonly string[];
  /** How it is written, where that is not `name(parameters)`. */
  usage?: string;
  /** Left out of a function that only plans use, which keeps it from users and from the reference. */
  summary?: string;
  /**
   * Expressions with their values, or with a pattern for their error. Tests run them on every engine. Aggregates read
   * the sample table of the reference page, and a window function gives a value for each of its rows.
   */
  examples?: Readonly<Record<string, Cell | RegExp>>;
  takes: Signature;
}>;

type Typed = Readonly<{
  /** Casts that `takes` cannot express, applied after it. */
  coerce?: (args: Arguments<Expr>) => readonly Expr[];
  returns: SqlType | ((args: Arguments<Expr>) => SqlType);
}>;

/** Another way to write other functions. It must not repeat an argument, or nested calls would grow exponentially. */
export type Shorthand = Described & Readonly<{ means: (args: Arguments<Expr>, rewriter: Rewriter) => Expr }>;

export type Scalar = Described &
  Typed &
  Readonly<{
    /** Hands some argument types over to another function, before `takes` applies. */
    overload?: (args: Arguments<Expr>, rewriter: Rewriter) => Expr | undefined;
    /** Set unless a NULL in any argument makes the result NULL. */
    handlesNull?: true;
    /** Set if an argument must not be evaluated until it is needed. The rendering then repeats none unshared. */
    lazy?: true;
    /** Whether some row could make it raise an error. */
    fails?: true | ((args: Arguments<Expr>, type: SqlType) => boolean);
    /** May throw a refusal, which then happens when the query is compiled. */
    duckdb: Rendering;
    /** Wraps the DuckDB rendering in a faster way for common values, which may look inside the arguments. */
    shortcut?: (call: Call, general: string) => string;
    /** By default, Spark's function of the same name. */
    spark?: Rendering;
  }>;

/** Calls one of DuckDB's aggregates with this call's DISTINCT, FILTER and OVER clauses. */
export type Fold = (name: string, ...args: readonly (Operand | string)[]) => string;

/** Builds the two halves of an aggregate: `partial` runs in each mapper, and `merge` over what they emit. */
export type Splitter = Readonly<{
  partial: (name: string, ...args: Expr[]) => Expr;
  merge: (name: string, ...args: Expr[]) => Expr;
  call: Rewriter['call'];
  type: SqlType;
}>;

/** An aggregate, or a function that needs a window. */
export type Aggregate = Described &
  Typed &
  Readonly<{
    windowOnly?: true;
    /** Whether the order in which rows, or rows that tie, arrive can change the value. */
    orderDependent?: true;
    /** Set if the rendering folds its arguments apart, where DISTINCT would no longer apply to whole rows. */
    refusesDistinct?: true;
    /** The value over no rows, where that is not NULL. */
    empty?: (type: SqlType) => Expr;
    split?: (args: Arguments<Expr>, splitter: Splitter) => Expr;
    duckdb: (args: Arguments<Operand>, fold: Fold, type: SqlType) => string;
    spark?: (args: Arguments<Operand>, fold: Fold) => string;
  }>;

export type Definition = Scalar | Shorthand | Aggregate;

export const asArguments = <T>(args: readonly T[]) => args as Arguments<T>;

export const firstType = ([first]: Arguments<Expr>) => first.type;

/** DuckDB's function of this name takes the same arguments and gives the same result. */
export const native =
  (name: string): Rendering =>
  (args) =>
    `${name}(${args.join(', ')})`;

export const infix =
  (operator: string): Rendering =>
  (args) =>
    `(${args.join(` ${operator} `)})`;
