/** Whether a path is written as `scheme://...` rather than naming a place on this machine. */
export const isAddress = (path: string) => /^\w+:\/\//.test(path);

export const isHdfs = (path: string) => /^hdfs:\/\//i.test(path);
