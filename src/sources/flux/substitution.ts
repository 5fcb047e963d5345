// Applies a Kustomization's `postBuild` variables.

import { unique } from '../../base/collections.ts';
import { blamed, InputError } from '../../base/errors.ts';
import { at, type Json, listAt, objectAt, type Path, stringAt } from '../../base/json.ts';
import { type Address, type Effect, locate, type Note, noteAt, type Origin, rewriteAll } from '../../base/origin.ts';
import { listed } from '../../base/words.ts';
import { annotationOf, type Manifest } from '../../kube/manifest.ts';
import { parseDocument, YamlError } from '../../yaml/parse.ts';
import { lineOf, ownLine, type ReleaseObject } from '../gitops/release.ts';
import { isSecurityPath, isSizePath, stringPaths, UNKNOWN, unknownField } from '../gitops/unknown-values.ts';
import { type Built, builtManifests } from '../kustomize/render.ts';
import type { RenderSession } from '../session.ts';
import { type Datum, dataOf } from './config-data.ts';
import { envsubst, variablesIn } from './envsubst.ts';
import { describeRef, findRef, readRef, type SourceRef } from './sources.ts';

const SWITCH = 'kustomize.toolkit.fluxcd.io/substitute';
const MAX_NOTES = 3;

function isHelmRelease({ kind }: Manifest): boolean {
  return kind === 'HelmRelease';
}

export function substitutionSources({ manifest, namespace }: ReleaseObject): SourceRef[] {
  return listAt(manifest.value, 'spec', 'postBuild', 'substituteFrom').map((entry) => readRef(entry, namespace));
}

/** A Kustomization's `postBuild` variables. */
export class Substitution {
  private readonly variables = new Map<string, Datum>();
  /** Sources that are not in the scan, and could define any variable. */
  private readonly absent: string[] = [];
  /** Absent too, but marked `optional`: a default stands, as it would without them. */
  private readonly optional: string[] = [];

  constructor(private readonly release: ReleaseObject) {
    const { value, origin } = release.manifest;
    for (const [index, ref] of substitutionSources(release).entries()) {
      const found = findRef(release.catalog, ref);
      const isOptional = at(value, 'spec', 'postBuild', 'substituteFrom', index, 'optional') === true;
      if (!found) (isOptional ? this.optional : this.absent).push(describeRef(ref));
      for (const [name, datum] of found ? dataOf(found) : []) this.variables.set(name, datum);
    }
    for (const [name, text] of Object.entries(objectAt(value, 'spec', 'postBuild', 'substitute'))) {
      this.variables.set(name, {
        text: `${text ?? ''}`,
        address: { origin, path: ['spec', 'postBuild', 'substitute', name] },
        isSecret: false,
      });
    }
  }

  /** With no variable at all, Flux leaves even the defaults as they are written, unless told otherwise. */
  private get isActive(): boolean {
    const strategy = stringAt(this.release.manifest.value, 'spec', 'postBuild', 'substituteStrategy');
    return strategy === 'Always' || this.variables.size + this.absent.length + this.optional.length > 0;
  }

  private isUnknown(name: string, sources: string[] = this.absent): boolean {
    const variable = this.variables.get(name);
    return variable ? variable.text === undefined : sources.length > 0;
  }

  /** Secret values stand only where they decide the verdict, so that none can reach a report through a name. */
  private fill(text: string): string {
    return envsubst(text, (name, hasDefault) => {
      const { text: known, isSecret } = this.variables.get(name) ?? {};
      if (known === undefined)
        return this.isUnknown(name, [...this.absent, ...this.optional]) && !hasDefault ? UNKNOWN : undefined;
      return isSecret && !/^(?:true|false|privileged|baseline|restricted|\d{1,5})$/.test(known)
        ? UNKNOWN
        : known.replaceAll('\n', '');
    });
  }

  /** A field that is one variable and nothing else is decided where the variable is set. */
  private traced(written: Json, origin: Origin): Origin {
    const setterOf = (path: Path): { name: string; address: Address } | undefined => {
      const name = /^\$\{(\w+)(?::?[-=][^}]*)?\}$/.exec(stringAt(written, ...path) ?? '')?.[1];
      const variable = name === undefined ? undefined : this.variables.get(name);
      return name && variable?.text ? { name, address: variable.address } : undefined;
    };
    const contributors = (path: Path): Note[] =>
      unique(variablesIn(stringAt(written, ...path) ?? ''))
        .slice(0, MAX_NOTES)
        .flatMap((name) => {
          const variable = this.variables.get(name);
          return variable ? [noteAt(locate(variable.address), `\${${name}} is set here`)] : [];
        });
    return {
      locate(path) {
        const own = origin.locate(path);
        const setter = setterOf(path);
        if (!setter) return { ...own, related: [...own.related, ...contributors(path)] };
        const { textLine: _textLine, text: _text, ...trace } = locate(setter.address);
        return {
          ...trace,
          related: [noteAt(own, `\${${setter.name}} is substituted here`), ...own.related, ...trace.related],
        };
      },
      rewrite(changes) {
        const inVariables = changes.map((change) => {
          const setter =
            typeof change.value === 'object' || change.value === undefined ? undefined : setterOf(change.path);
          return setter ? { ...setter.address, name: setter.name, value: `${change.value}` } : { ...change, origin };
        });
        const variables = inVariables.flatMap((one) => ('name' in one ? [one] : []));
        const effects =
          variables.length === changes.length
            ? variables.map(({ name, value }): Effect => ({ verb: 'set', name, value }))
            : undefined;
        const plans = variables.length > 0 ? rewriteAll(inVariables) : [];
        return [...plans.map((plan) => ({ ...plan, effects })), ...origin.rewrite(changes)];
      },
    };
  }

  /** Sets aside an object whose verdict cannot be known. The rest of the unit is still judged. */
  private withoutUnknown(
    objects: Manifest[],
    session: RenderSession,
    isUnknown?: (text: string) => boolean,
  ): Manifest[] {
    const { release } = this;
    return objects.filter((object) => {
      // A HelmRelease goes on, to claim its chart and be unchecked in its own name.
      const reason = isHelmRelease(object) ? undefined : unknownField(object, isUnknown);
      if (reason === undefined) return true;
      session.report(
        new InputError(
          reason,
          ownLine(release, lineOf(release, 'spec', 'postBuild', 'substituteFrom'))(),
          'unknown-value',
        ),
      );
      return false;
    });
  }

  private substituted(text: string, origin: Origin): Json {
    try {
      return parseDocument(
        blamed(
          () => origin.locate([]),
          () => this.fill(text),
        ),
      );
    } catch (error) {
      if (!(error instanceof YamlError)) throw error;
      throw new InputError(`after substitution this is invalid YAML: ${error.message}`, origin.locate([]));
    }
  }

  apply(built: Built, session: RenderSession): Manifest[] {
    if (!this.isActive) return this.withoutUnknown(builtManifests(built, session), session);
    const { reader } = session.context;
    const missing = [...this.absent, ...this.optional];
    const assumed = new Set<string>();
    const manifests = reader.documents(built.text).flatMap((document) => {
      if (document.error) throw new InputError(`kustomize printed invalid YAML: ${document.error.message}`);
      const { value, chunk } = document;
      const origin = built.originOf(document.value);
      const written = reader.objects(value, origin);
      const isOff = written.some(
        (one) => (annotationOf(one, SWITCH) ?? at(one.value, 'metadata', 'labels', SWITCH)) === 'disabled',
      );
      if (isOff || !chunk.text.includes('$')) return written;
      const isUnknown = (field: string): boolean => variablesIn(field).some((name) => this.isUnknown(name));
      if (this.withoutUnknown(written, session, isUnknown).length === 0) return [];
      for (const name of variablesIn(chunk.text)) if (this.isUnknown(name, missing)) assumed.add(name);
      const text = this.withoutUnknownDefaults(value, chunk.text);
      return reader.objects(this.substituted(text, origin), this.traced(value, origin));
    });
    if (assumed.size > 0) {
      const where =
        missing.length > 0 ? `may come from ${missing.join(' or ')}, which the scan does not hold` : 'encrypted';
      session.assume(
        `Kustomization ${this.release.manifest.name}: the value of ${listed([...assumed], 5)} is not known (${where}); a default is used where there is one.`,
      );
    }
    return this.withoutUnknown(manifests, session);
  }

  /** In a release's security settings and in a pod's resources, a default must not hide that the real value is unknown. */
  private withoutUnknownDefaults(value: Json, text: string): string {
    const names = [...stringPaths(value, (field) => field.includes('${'))]
      .filter((path) => isSecurityPath(path) || isSizePath(path))
      .flatMap((path) => variablesIn(stringAt(value, ...path) ?? ''))
      .filter((name) => this.isUnknown(name));
    return text.replace(/\$\{(\w+):?[-=][^{}]*\}/g, (whole, name: string) => (names.includes(name) ? UNKNOWN : whole));
  }
}
