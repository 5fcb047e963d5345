// Decides what helmfile's templates have beyond Sprig. Nothing that they name is run, and the environment is never read.

import { blamed, InputError } from '../../base/errors.ts';
import { formatPath, type Json, type JsonObject } from '../../base/json.ts';
import { yamlPieces } from '../../gotemplate/encode.ts';
import { FUNCTIONS } from '../../gotemplate/functions/all.ts';
import { type Functions, onText, splicing, type TemplateFunction } from '../../gotemplate/functions/call.ts';
import { filler, textOf } from '../../gotemplate/print.ts';
import type { Piece } from '../../gotemplate/rope.ts';
import { UNWRITTEN } from '../../gotemplate/tag.ts';
import { Dict, entriesOf, fromJson, fromPieces, NIL, type Value } from '../../gotemplate/value.ts';
import { joinPath } from '../../tree/paths.ts';
import { requireContent } from '../../tree/unreadable.ts';
import type { Sourced, TextHome } from '../../yaml/source.ts';
import type { Folder } from '../gitops/git-source.ts';
import { type Dialect, GUESSED_KEY, unknownValue } from '../gitops/templates/interpreter.ts';
import { TemplateRunner } from '../gitops/templates/run.ts';
import { mapStrings, UNDECIDED, UNKNOWN } from '../gitops/unknown-values.ts';
import type { RenderSession } from '../session.ts';

/** What a template is given. */
export interface TemplateData {
  environment: string;
  values: Sourced;
  /** Further fields, such as `Release`. */
  more?: JsonObject;
}

export class HelmfileTemplates {
  private readonly runner = new TemplateRunner();
  private readonly dot: Value;
  private readonly dialect: Dialect;

  /** @param home where `readFile` starts, and where the `_*.tpl` helpers lie. */
  constructor(
    private readonly home: Folder,
    { environment, values, more }: TemplateData,
    private readonly session: RenderSession,
  ) {
    const own = this.runner.value(values);
    const plain = (json: Json): Value => fromJson(json, UNWRITTEN);
    const Environment = {
      data: Dict.of([
        ['Name', plain(environment)],
        ['KubeContext', plain('')],
        ['Values', own],
      ]),
      tag: UNWRITTEN,
    };
    const others = Object.entries({ Namespace: '', KubeContext: '', Chart: '', ...more }).map(
      ([name, json]): [string, Value] => [name, plain(json)],
    );
    this.dot = {
      data: Dict.of([...others, ['Environment', Environment], ['Values', own], ['StateValues', own]]),
      tag: UNWRITTEN,
    };
    this.dialect = {
      lacks: ['lookup'],
      functions: this.functions(),
      missingKey: (name, owner) => this.missing(name, owner),
    };
  }

  /** A value that no file sets may come from `--state-values-set`. */
  private missing(name: string, { tag }: Value): Value {
    if (!tag.key) throw new InputError(`the template uses ${name}, which is not there`);
    this.session.assumeOf(
      formatPath([...tag.key.path, name]),
      'Helmfile values that no file sets are assumed to set no security field: %s.',
    );
    return unknownValue();
  }

  /** `get PATH [DEFAULT] MAP`, where the path has dots. */
  private getting(fallback?: Value): TemplateFunction {
    return (args, { runtime }) => {
      const otherwise = args.length > 2 ? args[1] : fallback;
      let value = args.at(-1) ?? NIL;
      for (const name of textOf(args[0] ?? NIL)
        .split('.')
        .filter(Boolean)) {
        const inner = runtime.member(value, name);
        if (inner.data === null && !entriesOf(value).has(name)) return otherwise ?? this.missing(name, value);
        value = inner;
      }
      return value;
    };
  }

  private read(path: string): Piece[] {
    const { fileSource } = this.home;
    const blob = fileSource.read(path);
    if (!blob) throw new InputError(`readFile: ${path} does not exist`);
    requireContent(path, blob);
    fileSource.claim(path);
    return this.runner.text(fileSource.home(path), blob.text);
  }

  private functions(): Functions {
    const { fileSource, folder } = this.home;
    const typeOf = (path = ''): string | undefined => {
      fileSource.dependOn(joinPath(folder, path));
      return fileSource.tree.typeOf(joinPath(folder, path));
    };
    const unset =
      (text: (given: string) => string): TemplateFunction =>
      ([name = NIL]) => {
        this.session.assume('The environment variables that a helmfile reads with env are taken to be unset.');
        return { data: text(textOf(name)), tag: UNWRITTEN, causes: [GUESSED_KEY] };
      };
    return {
      env: unset(() => ''),
      expandenv: unset((text) => text.replace(/\$\{\w+\}|\$\w+/g, '')),
      requiredEnv: () => unknownValue(),
      fetchSecretValue: () => unknownValue(),
      expandSecretRefs: ([map = NIL]) => map,
      exec: () => unknownValue(UNDECIDED),
      envExec: () => unknownValue(UNDECIDED),
      get: this.getting(),
      getOrNil: this.getting(NIL),
      sprigGet: (args, call) => FUNCTIONS.get('get')?.(args, call),
      toYaml: splicing(([value = NIL], { tag }) => [...yamlPieces(value), filler('\n', tag)]),
      setValueAtPath: ([path = NIL, value = NIL, map = NIL]) => {
        const names = textOf(path).split('.');
        const parent = names.slice(0, -1).reduce((owner, name) => entriesOf(owner).get(name) ?? NIL, map);
        entriesOf(parent).set(names.at(-1) ?? '', value);
        return map;
      },
      isFile: onText((path) => typeOf(path) === 'file'),
      isDir: onText((path) => typeOf(path) === 'folder'),
      readFile: ([path = NIL], { tag }) =>
        textOf(path).includes(UNKNOWN)
          ? unknownValue(UNDECIDED)
          : fromPieces(this.read(joinPath(folder, textOf(path))), tag),
      readDir: ([path = NIL], { tag }) => {
        const paths = fileSource.tree.list(joinPath(folder, textOf(path))).map((name) => joinPath(textOf(path), name));
        return fromJson(
          paths.filter((one) => typeOf(one) === 'file'),
          tag,
        );
      },
      readDirEntries: ([path = NIL], { tag }) => {
        const names = fileSource.tree.list(joinPath(folder, textOf(path)));
        return fromJson(
          names.map((Name) => ({ Name, IsDir: typeOf(joinPath(textOf(path), Name)) === 'folder' })),
          tag,
        );
      },
    };
  }

  private helpers(): Piece[][] {
    const { fileSource, folder } = this.home;
    return fileSource.tree
      .list(folder)
      .flatMap((name) => (/^_.*\.tpl$/.test(name) ? [this.read(joinPath(folder, name))] : []));
  }

  /** @param line where `text` starts in its home. */
  documents(home: TextHome, text: string, line = 1): Sourced[] {
    const { runner, dot, dialect } = this;
    return runner.printDocuments(runner.text(home, text, line), dot, dialect, () => home.trace(line), this.helpers());
  }

  /** A field whose strings are templates. */
  filled({ value, origin }: Sourced): Sourced {
    const { runner, dot, dialect } = this;
    const fill = (text: string): string =>
      text.includes('{{') ? runner.printText([{ text, tag: UNWRITTEN }], dot, dialect, this.helpers()) : text;
    return {
      value:
        blamed(
          () => origin.locate([]),
          () => mapStrings(value, fill),
        ) ?? null,
      origin,
    };
  }
}
