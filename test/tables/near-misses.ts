const CHARACTERS = [...'0129eExXb_.+-:TZa \t\f'];

const editsOf = (text: string) =>
  Array.from({ length: text.length + 1 }, (_, i) => [text.slice(0, i), text.slice(i), text.slice(i + 1)]).flatMap(
    ([before, from, after]) => [before + after, ...CHARACTERS.flatMap((c) => [before + c + from, before + c + after])],
  );

/** Every text within two edits of an example. */
export const nearMisses = (examples: string[]) => [...new Set(examples.flatMap(editsOf).flatMap(editsOf))];
