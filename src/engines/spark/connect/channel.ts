import { readFileSync } from 'node:fs';
import { type CallOptions, Client, credentials, Metadata, type ServiceError } from '@grpc/grpc-js';
import { InputError, messageOf } from '../../../core/errors.ts';
import type { Address } from './address.ts';
import { decode, encode, METHODS, type Method, type Request, type Response } from './protocol.ts';

const RETRY_MS = 50;

function readAuthority(caFile: string): Buffer {
  try {
    return readFileSync(caFile);
  } catch (cause) {
    throw new InputError({ code: 'bad-ca-file', message: `spark.caFile cannot be read: ${messageOf(cause)}`, cause });
  }
}

function describe<M extends Method>(method: M) {
  const [request, response] = METHODS[method];
  return [
    `/spark.connect.SparkConnectService/${method}`,
    (message: Request<M>) => encode(request, message),
    (bytes: Buffer) => decode(response, bytes) as Response<M>,
  ] as const;
}

/** A gRPC channel to a Connect server. Its calls fail with gRPC's own errors. */
export class Channel {
  readonly #client: Client;
  readonly #headers = new Metadata();

  constructor({ endpoint, tls, headers }: Address, caFile?: string) {
    const security = tls ? credentials.createSsl(caFile ? readAuthority(caFile) : null) : credentials.createInsecure();
    this.#client = new Client(endpoint, security, {
      'grpc.max_receive_message_length': -1,
      'grpc-node.flow_control_window': 16 * 2 ** 20,
      // Channels share their connection, which fails every call during its back-off, also if the server is back.
      'grpc.initial_reconnect_backoff_ms': RETRY_MS,
      'grpc.max_reconnect_backoff_ms': RETRY_MS,
      'grpc.enable_http_proxy': tls ? 1 : 0,
      'grpc.service_config_disable_resolution': 1,
    });
    for (const [name, value] of Object.entries(headers)) this.#headers.set(name, value);
  }

  /** Sends one request and waits for one response, for `timeoutMs` at most. */
  call<M extends Method>(method: M, request: Request<M>, timeoutMs: number, signal?: AbortSignal) {
    const options: CallOptions = { deadline: Date.now() + timeoutMs };
    return new Promise<Response<M>>((resolve, reject) => {
      signal?.throwIfAborted();
      const cancel = () => call.cancel();
      const settle = (error: ServiceError | null, response?: Response<M>) => {
        signal?.removeEventListener('abort', cancel);
        if (response) resolve(response);
        else reject(signal?.aborted ? signal.reason : error);
      };
      const call = this.#client.makeUnaryRequest(...describe(method), request, this.#headers, options, settle);
      signal?.addEventListener('abort', cancel);
    });
  }

  /** Sends one request. The server is held back while its responses are not taken. */
  stream<M extends Method>(method: M, request: Request<M>): AsyncIterable<Response<M>> & { cancel(): void } {
    const call = this.#client.makeServerStreamRequest(...describe(method), request, this.#headers);
    // Cancelling raises an error, also when nobody is reading any more.
    return call.on('error', () => {});
  }

  close(): void {
    this.#client.close();
  }
}
