import type { TableFile } from '../../../plan/table-source.ts';

export const leadingLines = (file: TableFile) => (file.format === 'csv' ? 1 : 0);
