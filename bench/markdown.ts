type Cells = readonly (string | number)[];

const line = (cells: Cells) =>
  `| ${cells.map((cell) => String(cell).replace(/\s+/g, ' ').replaceAll('|', '\\|')).join(' | ')} |`;

export const markdownTable = (header: Cells, rows: readonly Cells[]) =>
  [header, header.map(() => '---'), ...rows].map(line).join('\n');
