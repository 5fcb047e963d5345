import { expect, it } from 'vitest';
import { formatPath } from '../../src/base/json.ts';
import { namedField } from '../../src/server/field.ts';

const container = (name) => ({ name, image: `example.com/${name}:latest`, securityContext: { privileged: true } });
const POD = {
  metadata: { labels: { app: 'web' } },
  spec: { hostPID: true, containers: [container('web'), container('proxy')] },
};

it.each([
  ['spec.containers[1].image: Required value', 'spec.containers[1].image'],
  ['rule limits failed at path /spec/containers/0/resources/limits/', 'spec.containers[0].resources.limits'],
  ['Privileged container is not allowed: proxy', 'spec.containers[1].securityContext.privileged'],
  ['image example.com/proxy:latest uses a mutable tag', 'spec.containers[1].image'],
  ['container <proxy> has no memory limit', 'spec.containers[1]'],
  ['hostPID is not allowed', 'spec.hostPID'],
  ['you must provide labels: {"owner"}', 'metadata.labels'],
  ['privileged containers are not allowed', undefined],
  ['spec.containers[2].image: Required value', undefined],
])('%s', (message, field) => {
  const path = namedField(message, POD);
  expect(path && formatPath(path)).toBe(field);
});
