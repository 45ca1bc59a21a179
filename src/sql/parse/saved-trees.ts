/**
 * What `parse` gives for the built-in ranking, as JSON. The build fills it in for the command, where compiling the
 * parser takes a fifth of a small run.
 */
export const SAVED_TREES: ReadonlyMap<string, string> = new Map();
