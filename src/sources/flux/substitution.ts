import { annotationOf, type Manifest } from '../../kube/manifest.ts';
import { InputError } from '../../yaml/errors.ts';
import { at, type Json, listAt, objectAt, type Path, stringAt } from '../../yaml/json.ts';
import { type Address, locate, noteAt, type Origin, rewriteAll } from '../../yaml/origin.ts';
import { parseDocument, YamlError } from '../../yaml/parse.ts';
import { listed } from '../../yaml/words.ts';
import { refuseDoubtful, UNKNOWN } from '../gitops/doubt.ts';
import type { ReleaseObject } from '../gitops/release.ts';
import type { Built } from '../kustomize/render.ts';
import { blamed } from '../space.ts';
import type { Output, RenderContext } from '../unit.ts';
import { type Datum, dataOf } from './config-data.ts';
import { envsubst, variablesIn } from './envsubst.ts';
import { describeRef, findRef, readRef, type SourceRef } from './sources.ts';

const SWITCH = 'kustomize.toolkit.fluxcd.io/substitute';

export function substitutionSources({ manifest, namespace }: ReleaseObject): SourceRef[] {
  return listAt(manifest.value, 'spec', 'postBuild', 'substituteFrom').map((entry) => readRef(entry, namespace));
}

/** A Kustomization's `postBuild` variables. */
export class Substitution {
  private readonly variables = new Map<string, Datum>();
  /** Sources that are not in the scan, and could define any variable. */
  private readonly absent: string[] = [];
  /** Variables that no absent source can override. */
  private readonly settled = new Set<string>();

  constructor(private readonly release: ReleaseObject) {
    const { value, origin } = release.manifest;
    for (const ref of substitutionSources(release)) {
      const found = findRef(release.catalog, ref);
      if (!found) this.absent.push(describeRef(ref));
      for (const [name, datum] of found ? dataOf(found) : []) this.define(name, datum);
    }
    for (const [name, text] of Object.entries(objectAt(value, 'spec', 'postBuild', 'substitute'))) {
      this.define(name, {
        text: `${text ?? ''}`,
        address: { origin, path: ['spec', 'postBuild', 'substitute', name] },
        isSecret: false,
      });
    }
  }

  private define(name: string, datum: Datum): void {
    this.variables.set(name, datum);
    if (datum.text !== undefined) this.settled.add(name);
  }

  /** With no variable at all, Flux leaves even the defaults as they are written. */
  get isActive(): boolean {
    return this.variables.size > 0 || this.absent.length > 0;
  }

  private isDoubtful(name: string): boolean {
    return !this.settled.has(name) && (this.variables.has(name) || this.absent.length > 0);
  }

  /** Secret values stand only where they decide the verdict, so that none can reach a report through a name. */
  private fill(text: string): string {
    return envsubst(text, (name, hasDefault) => {
      const { text: known, isSecret } = this.variables.get(name) ?? {};
      if (known === undefined) return this.isDoubtful(name) && !hasDefault ? UNKNOWN : undefined;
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
    return {
      locate(path) {
        const [own, setter] = [origin.locate(path), setterOf(path)];
        if (!setter) return own;
        const { textLine: _textLine, ...trace } = locate(setter.address);
        return {
          ...trace,
          related: [noteAt(own, `\${${setter.name}} is substituted here`), ...own.related, ...trace.related],
        };
      },
      rewrite(changes) {
        const inVariables = changes.map((change) => {
          const setter =
            typeof change.value === 'object' || change.value === undefined ? undefined : setterOf(change.path);
          return setter ? { ...setter.address, value: `${change.value}` } : { ...change, origin };
        });
        return [
          ...(inVariables.some((change) => change.origin !== origin) ? rewriteAll(inVariables) : []),
          ...origin.rewrite(changes),
        ];
      },
    };
  }

  apply({ text, originOf }: Built, { reader }: RenderContext, output: Output): Manifest[] {
    const assumed = new Set<string>();
    const manifests = reader.documents(text).flatMap((document) => {
      if (document.error) throw new InputError(`kustomize printed invalid YAML: ${document.error.message}`);
      const [{ value, chunk }, origin] = [document, originOf(document.value)];
      const written = reader.objects(value, origin);
      const isOff = written.some(
        (one) => (annotationOf(one, SWITCH) ?? at(one.value, 'metadata', 'labels', SWITCH)) === 'disabled',
      );
      if (isOff || !chunk.text.includes('$')) return written;
      refuseDoubtful(written, (field) => variablesIn(field).some((name) => this.isDoubtful(name)));
      for (const name of variablesIn(chunk.text)) if (this.isDoubtful(name)) assumed.add(name);
      try {
        return reader.objects(
          parseDocument(
            blamed(
              () => origin.locate([]),
              () => this.fill(chunk.text),
            ),
          ),
          this.traced(value, origin),
        );
      } catch (error) {
        throw error instanceof YamlError
          ? new InputError(`after substitution this is invalid YAML: ${error.message}`, origin.locate([]))
          : error;
      }
    });
    if (assumed.size > 0) {
      const where =
        this.absent.length > 0
          ? `may come from ${this.absent.join(' or ')}, which the scan does not hold`
          : 'are encrypted';
      output.assumptions.push(
        `Kustomization ${this.release.manifest.name}: ${listed([...assumed], 5)} ${where}; no security field uses them.`,
      );
    }
    refuseDoubtful(manifests);
    return manifests;
  }
}
