import { InputError } from '../../base/errors.ts';
import { listAt, stringAt } from '../../base/json.ts';
import { releaseUnit } from '../gitops/release.ts';
import type { Found, Unit } from '../unit.ts';

/** Flux Operator's ResourceSet is not rendered, so one that may lead to pods must not pass unseen. */
export function resourceSetUnit(found: Found): Unit {
  const { value, name } = found.manifest;
  return releaseUnit(found, {}, async (_, session) => {
    const template = stringAt(value, 'spec', 'resourcesTemplate') ?? '';
    const kinds = [
      ...listAt(value, 'spec', 'resources').map((resource) => stringAt(resource, 'kind')),
      ...[...template.matchAll(/\bkind:\s*["']?(\w+)/g)].map(([, kind]) => kind),
    ];
    const { reader } = session.context;
    const held = kinds.find((kind) => reader.plainlyDeploys(`kind: ${kind}`));
    if (!held) return [];
    throw new InputError(
      `ResourceSet ${name} makes a ${held}, and its templates are not run; scan its output with --generator, and exclude this`,
      undefined,
      'unsupported',
    );
  });
}
