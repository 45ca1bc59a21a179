/** A Kafka and a Cassandra of the tests' own, which they may kill. Both take plain and TLS connections. */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { cassandraServer, kafkaServer } from '../../src/services/index.ts';

export const BROKERS = { plain: '127.0.0.1:19092', sasl: '127.0.0.1:19094', mutual: '127.0.0.1:19095' };
export const CASSANDRA = '127.0.0.1:19042';
export const PASSWORD = 'sesame-7Kq';

export function testServers(folder: string) {
  const [certFile, keyFile, keystore] = ['cert.pem', 'key.pem', 'keys.p12'].map((name) => join(folder, name));
  if (!existsSync(keystore)) {
    mkdirSync(folder, { recursive: true });
    const openssl = (...args) => execFileSync('openssl', args, { stdio: 'pipe' });
    const subject = ['-subj', '/CN=riffle', '-addext', 'subjectAltName=IP:127.0.0.1'];
    openssl('req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', keyFile, '-out', certFile, ...subject);
    openssl('pkcs12', '-export', '-in', certFile, '-inkey', keyFile, '-out', keystore, '-passout', 'pass:changeit');
  }
  const login = (module, users = '') => `org.apache.kafka.common.security.${module} required ${users};`;
  const kafka = kafkaServer({
    folder: join(folder, 'kafka'),
    port: 19092,
    properties: {
      listeners: `PLAINTEXT://${BROKERS.plain},CONTROLLER://127.0.0.1:19093,SASL_SSL://${BROKERS.sasl},SSL://${BROKERS.mutual}`,
      'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL',
      'sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-512',
      'listener.name.sasl_ssl.plain.sasl.jaas.config': login('plain.PlainLoginModule', `user_ada="${PASSWORD}"`),
      'listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config': login('scram.ScramLoginModule'),
      'listener.name.ssl.ssl.client.auth': 'required',
      'ssl.keystore.type': 'PKCS12',
      'ssl.keystore.location': keystore,
      'ssl.keystore.password': 'changeit',
      'ssl.truststore.type': 'PEM',
      'ssl.truststore.location': certFile,
      // A killed broker may register again only once its old session has run out.
      'broker.heartbeat.interval.ms': '500',
      'broker.session.timeout.ms': '4000',
    },
  });
  const cassandra = cassandraServer({
    folder: join(folder, 'cassandra'),
    port: 19042,
    storagePort: 17000,
    config: {
      authenticator: 'PasswordAuthenticator',
      client_encryption_options: {
        enabled: true,
        optional: true,
        keystore,
        keystore_password: 'changeit',
        store_type: 'PKCS12',
      },
    },
  });
  return { kafka, cassandra, certFile, keyFile };
}
