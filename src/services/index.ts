export { cassandraServer } from './cassandra.ts';
export { type Command, hadoopCommand } from './hadoop.ts';
export { type HadoopConf, readHadoopConf } from './hadoop-conf.ts';
export { Hdfs, type HdfsEntry, isHdfs } from './hdfs.ts';
export { kafkaClasspath, kafkaServer } from './kafka.ts';
export { SERVICE_NAMES, type ServiceName, type ServiceStatus, Services } from './manage.ts';
export { type Server, serverState, startServer, stopServer } from './server.ts';
export { sparkAddress, sparkJavaArgs, sparkServer } from './spark.ts';
export { hadoopUser } from './webhdfs.ts';
