import { expect, it } from 'vitest';
import { bisect, halves, leastThat } from '../../src/base/bisect.ts';
import { seeded } from '../admission/differential/generate/random.ts';

const CASES = Array.from({ length: 200 }, (_, seed) => {
  const random = seeded(seed);
  const items = random.times(1, 64, (index) => index);
  const subset = () => random.some(items, 4).sort((a, b) => a - b);
  return { items, wanted: subset(), other: subset() };
});

it('isolates each failing item, in order, in a number of tries that grows with the logarithm', async () => {
  for (const { items, wanted } of CASES) {
    const [passed, failed] = [[], []];
    let tries = 0;
    await bisect([[], items], (batch) => {
      tries++;
      const fails = batch.some((item) => wanted.includes(item));
      if (fails && batch.length > 1) return halves(batch);
      (fails ? failed : passed).push(...batch);
      return [];
    });
    expect(failed).toEqual(wanted);
    expect(passed).toEqual(items.filter((item) => !wanted.includes(item)));
    expect(tries).toBeLessThanOrEqual(1 + 2 * wanted.length * Math.ceil(Math.log2(items.length)));
  }
});

it('keeps items for which the test holds, and none that it can do without', async () => {
  for (const { items, wanted, other } of CASES) {
    const holds = (some) => [wanted, other].some((all) => all.every((item) => some.includes(item)));
    const least = await leastThat(holds, items);
    expect(holds(least)).toBe(true);
    expect(least.filter((_, index) => holds(least.toSpliced(index, 1)))).toEqual([]);
  }
  expect(await leastThat(() => true, [1, 2, 3])).toEqual([]);
});
