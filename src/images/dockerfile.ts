// Decides which user a Dockerfile gives its image: that of the target stage, through ARGs and the stages before it.

import { type Arg, DockerfileParser, type From, type Instruction } from 'dockerfile-ast';
import type { Place } from '../base/origin.ts';
import { type Build, expand, UNKNOWN } from './build.ts';

/** What a stage ends with. With neither `user` nor `base`, the user is not known. */
export interface Stage {
  user?: string;
  /** The image from outside whose user it keeps. */
  base?: string;
  /** Its USER, else the FROM that it starts with. */
  place: Place;
  /** The number of each user that it creates with one. */
  uids: ReadonlyMap<string, number>;
}

interface OpenStage extends Stage {
  name: string | undefined;
  args: Map<string, string>;
  env: Map<string, string>;
  uids: Map<string, number>;
  /** No base image can have set a variable. */
  isFromScratch: boolean;
}

const ADDS_USER = /\b(?:useradd|adduser)\b([^;&|]{1,400})/g;
const UID_FLAG = /\s(?:-[a-zA-Z]*u\s*|--uid[=\s]\s*)(\d{1,10})\b/;
const WITH_VALUE = /\s(?:-[a-zA-Z]*[gGudsch]|--(?:gid|uid|groups|ingroup|home|home-dir|shell|comment|gecos))\s+\S+/g;

function createdUsers(command: string): [string, number][] {
  return [...command.matchAll(ADDS_USER)].flatMap(([, written = '']): [string, number][] => {
    const words = written
      .replace(/"[^"]*\s[^"]*"|""|''/g, 'text')
      .replace(/["']|\\\s/g, '')
      .replace(/\n\S.*/s, '');
    const uid = UID_FLAG.exec(words)?.[1];
    const name = /\s([a-z_][\w.-]*)(?:\s|$)/i.exec(words.replace(WITH_VALUE, ''))?.[1];
    return uid && name ? [[name, Number(uid)]] : [];
  });
}

function unquoted(instruction: Instruction): string {
  return (instruction.getArguments()[0]?.getValue() ?? '').replace(/["']/g, '');
}

class StageReader {
  readonly stages: OpenStage[] = [];
  private readonly globals = new Map<string, string>();

  constructor(private readonly build: Build) {}

  private fill(text: string): string {
    const stage = this.stages.at(-1);
    if (!stage) return expand(text, (name) => this.globals.get(name));
    return expand(text, (name) => stage.env.get(name) ?? stage.args.get(name), stage.isFromScratch ? '' : UNKNOWN);
  }

  private open(from: From, place: Place): void {
    const base = expand(unquoted(from), (name) => this.globals.get(name));
    const name = from.getBuildStage()?.toLowerCase();
    const parent = this.stages.findLast((stage) => stage.name === base.toLowerCase());
    const isFromScratch = base === 'scratch';
    const start = isFromScratch ? { user: '' } : { base: base.includes(UNKNOWN) ? undefined : base };
    const { args, env, uids } = parent ?? {};
    const copies = { args: new Map(args), env: new Map(env), uids: new Map(uids) };
    this.stages.push({ ...(parent ?? { ...start, place, isFromScratch }), ...copies, name });
  }

  private declare(instruction: Arg): void {
    const stage = this.stages.at(-1);
    const isArg = instruction.getKeyword() === 'ARG';
    for (const property of instruction.getProperties()) {
      const name = property.getName();
      const written = property.getValue();
      const given = isArg && Object.hasOwn(this.build.args, name) ? this.build.args[name] : undefined;
      const inherited = stage?.args.get(name) ?? this.globals.get(name);
      const value = given ?? (written === null ? inherited : this.fill(written));
      const scope = stage?.[isArg ? 'args' : 'env'] ?? this.globals;
      if (value !== undefined) scope.set(name, value);
    }
  }

  read(instruction: Instruction): void {
    const keyword = instruction.getKeyword();
    const place = { file: this.build.dockerfile, line: instruction.getRange().start.line + 1 };
    const stage = this.stages.at(-1);
    if (keyword === 'FROM') this.open(instruction as From, place);
    else if (keyword === 'ARG' || keyword === 'ENV') this.declare(instruction as Arg);
    else if (keyword === 'RUN' && stage) {
      for (const [command] of instruction.getTextContent().matchAll(ADDS_USER))
        for (const [name, uid] of createdUsers(this.fill(command))) stage.uids.set(name, uid);
    } else if (keyword === 'USER' && stage) {
      const written = unquoted(instruction);
      const [user = ''] = this.fill(written).split(':');
      // An ARG without a default is most likely given by a script that is not read.
      const isKnown = user !== '' && !user.includes(UNKNOWN);
      Object.assign(stage, { user: isKnown ? user : undefined, base: undefined, place });
    }
  }
}

/** Undefined if the file has no such stage. */
export function builtStage(text: string, build: Build): Stage | undefined {
  const reader = new StageReader(build);
  for (const instruction of DockerfileParser.parse(text).getInstructions()) reader.read(instruction);
  const target = build.target?.toLowerCase();
  return target ? reader.stages.findLast(({ name }) => name === target) : reader.stages.at(-1);
}
