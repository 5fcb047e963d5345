/** Why something that should have been judged was not. */
export type ProblemCode = 
/** The input is wrong, or its renderer refuses it. */
'invalid'
/** It looks like a workload, and its apiVersion or kind names none. */
 | 'untyped'
/** A chart is sound, but does not render until it is given a value. */
 | 'missing-value' | 'needs-fetch' | 'download-failed'
/** It needs a plugin, a command or a service that podgate does not run. */
 | 'unsupported'
/** The verdict hangs on a value that the repository does not hold. */
 | 'unknown-value' | 'encrypted' | 'lfs-pointer' | 'submodule'
/** It is outside a sparse checkout, and git lacks it too. */
 | 'not-checked-out'
/** The machine that scans is at fault: a program is missing, or the disk is full. */
 | 'runner'
/** With `features: error`: the search of a chart's switches did not reach it. */
 | 'unsearched'
/** With `--server`: the cluster gave no verdict. */
 | 'server'
/** A fault of podgate's own. */
 | 'internal';
/** Why a file or object is left out on purpose. */
export type SetAsideCode = 'excluded'
/** It holds nothing that makes a pod or decides a verdict. */
 | 'no-workload'
/** It belongs to a chart or kustomization, and no render reads it. */
 | 'unread' | 'other-cluster'
/** It is written for a tool that podgate does not run. */
 | 'other-tool'
/** With `--changed-only`: the change cannot affect it. */
 | 'unchanged' | 'library-chart' | 'incomplete-defaults' | 'unused-patch' | 'unused-component' | 'after-end-marker' | 'test-assertion'
/** Its deployer never creates it. */
 | 'never-created'
/** An operator makes its pods, in a way that cannot be predicted. */
 | 'operator-pods'
/** It is of a kind that can make pods, and makes none of its own. */
 | 'no-pods';
/** These hit base and head alike, and say nothing of either. */
export declare const NEVER_AS_BEFORE: readonly ProblemCode[];
