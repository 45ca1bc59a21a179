export { isHdfs } from '../core/addresses.ts';
export { cassandraServer } from './cassandra.ts';
export { Hdfs } from './hdfs.ts';
export { kafkaClasspath, kafkaServer } from './kafka.ts';
export { type ServiceStatus, Services } from './manage.ts';
export { type Server, serverState, startServer, stopServer } from './server.ts';
export { sparkAddress, sparkJavaArgs, sparkServer } from './spark.ts';
