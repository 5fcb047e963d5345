import { Agent, request } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';

const CLUSTER_WIDE =
  /^(?:Namespace|Node|RuntimeClass|PriorityClass|PodSecurityPolicy|Cluster.*|SubjectAccessReview|\w+WebhookConfiguration)$/;

export function collectionOf({ apiVersion, kind, metadata }) {
  const api = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
  const resource = `${kind.toLowerCase().replace(/y$/, 'ie').replace(/ss$/, 'sse')}s`;
  return CLUSTER_WIDE.test(kind) ? `${api}/${resource}` : `${api}/namespaces/${metadata.namespace}/${resource}`;
}

export function pathOf(object) {
  return `${collectionOf(object)}/${object.metadata.name}`;
}

/** Polls until `probe` gives something. The limit only keeps a broken server from hanging the run. */
export async function until(what, probe) {
  for (let tries = 0; tries < 400; tries++) {
    const found = await probe();
    if (found) return found;
    await sleep(100);
  }
  throw new Error(`gave up waiting for ${what}`);
}

/** Speaks to one API server as its administrator, or as the user given by `as`. */
export class Client {
  constructor(port, ca, token) {
    this.agent = new Agent({ keepAlive: true, maxSockets: 6, ca });
    this.port = port;
    this.token = token;
  }

  send(method, path, body, as) {
    const headers = {
      authorization: `Bearer ${this.token}`,
      'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
      ...(as && { 'impersonate-user': as }),
    };
    const options = { host: '127.0.0.1', port: this.port, agent: this.agent, method, path, headers };
    return new Promise((resolve, reject) => {
      const sent = request(options, async (response) => {
        const text = Buffer.concat(await response.toArray()).toString();
        resolve({
          status: response.statusCode,
          body: text.startsWith('{') ? JSON.parse(text) : text,
          warnings: (response.headersDistinct.warning ?? []).map((line) => JSON.parse(line.slice('299 - '.length))),
        });
      });
      sent.on('error', reject).end(body && JSON.stringify(body));
    });
  }

  create(object, { as, dryRun } = {}) {
    return this.send('POST', collectionOf(object) + (dryRun ? '?dryRun=All' : ''), object, as);
  }

  async mustCreate(...objects) {
    for (const object of objects) {
      const { status, body } = await this.create(object);
      if (status !== 201) throw new Error(`${pathOf(object)}: ${body.message}`);
    }
  }

  remove(object) {
    return this.send('DELETE', `${pathOf(object)}?propagationPolicy=Background`);
  }

  async exists(path) {
    return (await this.send('GET', path).catch(() => undefined))?.status === 200;
  }
}
