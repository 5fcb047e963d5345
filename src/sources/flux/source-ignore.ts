// Decides which files the source controller leaves out of an artifact.

import ignore from 'ignore';
import { remember } from '../../base/collections.ts';
import { folderOf, isUnder, nameOf, relativePath } from '../../tree/paths.ts';
import { peekText, type Tree } from '../../tree/tree.ts';
import type { FileSource } from '../file-source.ts';
import { viewOf, without } from '../gitops/mounts.ts';

const ALWAYS = '.git/ .gitignore .gitmodules .gitattributes'.split(' ');
/** Any rule of the user's own, anywhere in the source, switches these off. */
const BY_DEFAULT = [
  '*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip .github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml',
  '.drone.yml cloudbuild.yaml codeship-services.yml codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml',
].flatMap((line) => line.split(' '));

interface Rule {
  includes: boolean;
  /** Also true for whatever lies in a folder that it names. */
  matches(path: string, suffix: string): boolean;
}

function ruleOf(patterns: string[], folder = '.', includes = false): Rule {
  const own = ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);
  const inside = (path: string): string => (folder === '.' ? path : relativePath(folder, path));
  return {
    includes,
    matches: (path, suffix) => path !== folder && isUnder(path, folder) && own.ignores(inside(path) + suffix),
  };
}

function rulesIn(text: string, folder: string): Rule[] {
  const lines = text.split(/\r?\n/).filter((line) => line.trim() !== '' && !line.startsWith('#'));
  return lines.map((line) => ruleOf([line.replace(/^!/, '')], folder, line.startsWith('!')));
}

const ruleFiles = new WeakMap<Tree, string[]>();

/** Unlike git, Flux decides for each file by the last rule that matches, so `!` reaches into a folder that is left out. */
export function withoutIgnored(source: FileSource, sourceRules = ''): FileSource {
  const { tree } = source;
  const files = remember(ruleFiles, tree, () =>
    tree
      .files()
      .filter((file) => nameOf(file) === '.sourceignore')
      .sort((a, b) => a.length - b.length),
  );
  for (const file of files) source.dependOn(file);
  const view = viewOf(tree, `ignore ${sourceRules}`, () => {
    const own = [
      ...files.flatMap((file) => rulesIn(peekText(tree, file), folderOf(file))),
      ...rulesIn(sourceRules, '.'),
    ];
    const rules = own.length > 0 ? [ruleOf(ALWAYS), ...own] : [ruleOf([...ALWAYS, ...BY_DEFAULT])];
    const mayReenter = own.some(({ includes }) => includes);
    return without(
      tree,
      (path, isFolder) =>
        !(isFolder && mayReenter) &&
        rules.findLast((rule) => rule.matches(path, isFolder ? '/' : ''))?.includes === false,
    );
  });
  return source.narrowed(view, "is left out by Flux's ignore rules");
}
