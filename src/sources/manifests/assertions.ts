// Decides whether a file holds what an end-to-end test expects to find, which nobody applies.

import { escapeRegExp } from '../../base/words.ts';
import { ancestorsOf, folderOf, joinPath, nameOf } from '../../tree/paths.ts';
import { peekText, type Tree } from '../../tree/tree.ts';

const ASSERTION_NAME = /(?:^|[-_.])(?:assert(?:ion)?s?|errors?|expected)(?:[-_.]|$)/i;
const TEST_FOLDER = /^(?:.*[-_.])?(?:tests?|e2e|kuttl|chainsaw)(?:[-_.].*)?$/i;
const SUITE_FILES = ['chainsaw-test.yaml', 'chainsaw-test.yml', 'kuttl-test.yaml'];

/** kuttl goes by a file's name; a Chainsaw test names its files, under `assert` or `error`. */
export function isAssertionFile(tree: Tree, file: string): boolean {
  const name = nameOf(file);
  const isSuite = (folder: string): boolean => SUITE_FILES.some((one) => tree.entry(joinPath(folder, one)));
  if (ASSERTION_NAME.test(name))
    return ancestorsOf(file).some((folder) => TEST_FOLDER.test(nameOf(folder)) || isSuite(folder));
  const folder = folderOf(file);
  if (!isSuite(folder)) return false;
  const steps = SUITE_FILES.map((one) => peekText(tree, joinPath(folder, one))).join('\n');
  const uses = [...steps.matchAll(new RegExp(`(\\w+):[\\s{]+file:\\s*["']?(?:\\./)?${escapeRegExp(name)}`, 'g'))];
  return uses.length > 0 && uses.every(([, operation]) => operation === 'assert' || operation === 'error');
}
