// Decides which objects Flux Operator makes from a ResourceSet.

import { uniqueBy } from '../../base/collections.ts';
import { InputError } from '../../base/errors.ts';
import { at, listAt, type Path, stringAt } from '../../base/json.ts';
import { within } from '../../base/origin.ts';
import { yamlPieces } from '../../gotemplate/encode.ts';
import { onText, splicing } from '../../gotemplate/functions/call.ts';
import { filler, piecesOf } from '../../gotemplate/print.ts';
import type { Piece } from '../../gotemplate/rope.ts';
import { NIL } from '../../gotemplate/value.ts';
import { makesPods } from '../../kube/kinds.ts';
import { annotationOf, type Manifest, typeOf } from '../../kube/manifest.ts';
import type { Sourced } from '../../yaml/source.ts';
import { slugOf } from '../argo/template.ts';
import { lineOf, type ReleaseObject, releaseUnit } from '../gitops/release.ts';
import type { Dialect } from '../gitops/templates/interpreter.ts';
import { TemplateRunner } from '../gitops/templates/run.ts';
import { holdsUnknown, mapStrings } from '../gitops/unknown-values.ts';
import type { RenderSession } from '../session.ts';
import type { Found, Unit } from '../unit.ts';
import { withCommonMetadata } from './overrides.ts';
import { inputsOf } from './resource-set-inputs.ts';

const MAX_SLUG = 63;
const PREFIX = 'fluxcd.controlplane.io/';
/** Keeps the place of `{{`, which is plain text here, while the engine runs. */
const BRACES = 'podgate-braces';

function withGoDelimiters(pieces: Piece[]): Piece[] {
  const translated = (text: string): string => text.replaceAll('{{', BRACES).replace(/<<(.*?)>>/gs, '{{$1}}');
  return pieces.map(({ text, tag }) => ({ text: translated(text), tag }));
}

function dialectFor(runner: TemplateRunner, input: Sourced | undefined): Dialect {
  const inputs = input ? runner.value(input) : NIL;
  return {
    lacks: ['tpl', 'lookup', 'required', 'fromYaml', 'fromYamlArray', 'env'],
    functions: {
      inputs: () => inputs,
      slugify: onText((name = '') => slugOf(name, MAX_SLUG)),
      toYaml: splicing(([value = NIL], { tag }) => [...yamlPieces(value), filler('\n', tag)]),
    },
    missingKey(name) {
      throw new InputError(`the template uses ${name}, which an input does not give`);
    },
  };
}

/** Each template with the line that stands for it. An entry of `resources` is run as the YAML text that it makes. */
function templatesAt(release: ReleaseObject, holder: Path, runner: TemplateRunner): [Piece[], Path][] {
  const { value, origin } = release.manifest;
  const listed = listAt(value, ...holder, 'resources').map((resource, index): [Piece[], Path] => {
    const path = [...holder, 'resources', index];
    return [yamlPieces(runner.value({ value: resource, origin: within(origin, ...path) })), path];
  });
  const path = [...holder, 'resourcesTemplate'];
  const text = stringAt(value, ...path);
  // Its lines are indented in the file, so they are given as a value, which no fix edits line by line.
  return text
    ? [...listed, [[...piecesOf(runner.value({ value: text, origin: within(origin, ...path) }))], path]]
    : listed;
}

function render(release: ReleaseObject, session: RenderSession): Manifest[] {
  const runner = new TemplateRunner();
  const steps = [...listAt(release.manifest.value, 'spec', 'steps').keys()].map((index) => ['spec', 'steps', index]);
  const inputs = inputsOf(release);
  const dialects = (inputs.length > 0 ? inputs : [undefined]).map((input) => dialectFor(runner, input));
  const documents = [['spec'], ...steps]
    .flatMap((holder) => templatesAt(release, holder, runner))
    .flatMap(([pieces, path]) =>
      dialects.flatMap((dialect) =>
        runner.printDocuments(withGoDelimiters(pieces), NIL, dialect, lineOf(release, ...path)),
      ),
    );
  const objects = documents.flatMap(({ value, origin }) => {
    if (holdsUnknown([at(value, 'kind') ?? null, at(value, 'apiVersion') ?? null]))
      throw new InputError(
        'this object depends on an input that only a service gives',
        origin.locate([]),
        'unknown-value',
      );
    return session.context.reader.objects(mapStrings(value, (text) => text.replaceAll(BRACES, '{{')) ?? null, origin);
  });
  const enabled = session.created(objects, (one) =>
    annotationOf(one, `${PREFIX}reconcile`) === 'disabled' ? 'its reconciliation is disabled' : undefined,
  );
  // A copy's data is another object's, so to its users it is one that is not in the scan.
  const own = enabled.filter((one) => !annotationOf(one, `${PREFIX}copyFrom`));
  return uniqueBy(own, (one) => [typeOf(one), one.namespace, one.name].join());
}

function isKnown(object: Manifest, release: ReleaseObject, session: RenderSession): boolean {
  const role = session.context.reader.kinds.roleOf(object);
  if (
    !(makesPods(role) || role === 'release') ||
    !holdsUnknown([object.namespace ?? null, at(object.value, 'spec') ?? null])
  )
    return true;
  const reason = `ResourceSet ${release.manifest.name} makes a ${object.kind} from inputs that only a service gives; scan an example with --generator, and exclude this`;
  session.report(new InputError(reason, object.origin.locate(['kind']), 'unknown-value'));
  return false;
}

export function resourceSetUnit(found: Found): Unit {
  return releaseUnit(found, {}, async (release, session) => {
    try {
      return withCommonMetadata(
        render(release, session).filter((one) => isKnown(one, release, session)),
        release,
      );
    } catch (error) {
      // Most make only Secrets, policies and the like.
      const kinds = [...JSON.stringify(at(found.manifest.value, 'spec')).matchAll(/kind"?:\s*\\?["']?(\w+|<<)/g)];
      const mayMatter = kinds.some(
        ([, kind = '']) =>
          kind === '<<' ||
          (session.context.reader.kinds.has(kind) && !/^(?:Secret|ConfigMap|ResourceSetInputProvider)$/.test(kind)),
      );
      if (mayMatter || !(error instanceof InputError)) throw error;
      return [];
    }
  });
}
