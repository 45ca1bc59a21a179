import { totalmem } from 'node:os';

/** The bytes of memory that this machine has, or its container if that has less. */
export const machineMemory = () => Math.min(totalmem(), process.constrainedMemory() || Infinity);
