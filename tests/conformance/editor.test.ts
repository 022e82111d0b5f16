import { expect, test } from 'vitest';
import { importRecipe } from '../../src/exchange/recipe/import.ts';
import { graphOf, partsOf } from '../../src/ui/graph/model/parts.ts';
import { filesWith } from '../recipes/support.ts';
import { conformance, shared } from '../support/shared.ts';
import { expectLegible, meaningOf } from '../ui/graph-support.ts';

conformance("NERV's recipes in the editor", () => {
  test.each(['data/nerv/train/branch.lua', 'reference/swb_train.lua'])(
    '%s is drawn legibly, and written back with the same meaning',
    async (path) => {
      const { project, shape } = await importRecipe(shared(path), [], filesWith());
      const parts = partsOf(project.graph);
      expectLegible(parts, { width: 716, height: 300 });
      expect(meaningOf(graphOf(parts), shape)).toEqual(meaningOf(project.graph, shape));
    },
  );
});
