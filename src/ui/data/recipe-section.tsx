import type { ReactElement } from 'react';
import { firstFew } from '../../base/units.ts';
import { baseName } from '../../data/files/paths.ts';
import type { NamedFile } from '../../worker/data/intake.ts';
import { Section } from '../controls/section.tsx';
import { ShortList } from '../controls/short-list.tsx';
import { type RecipeInUse, useIntake } from './intake.ts';
import { agreeToInitialise, closeOpened, openRecipe } from './opening.ts';
import { PathName } from './path-name.tsx';

const IDS_QUOTED = 4;

export function RecipeSection(): ReactElement | null {
  const recipe = useIntake((intake) => intake.recipe);
  const paths = useIntake(({ offers }) => offers?.recipes) ?? (recipe ? [recipe.path] : []);
  if (paths.length === 0) return null;
  return (
    <Section title="Recipe" note={recipe && 'in use'}>
      <ShortList label="Recipes" items={paths} first={6}>
        {(path) => (
          <li key={path} className="source">
            <PathName path={path} />
            <button
              type="button"
              className="link"
              onClick={() => (path === recipe?.path ? closeOpened() : openRecipe(path))}
            >
              {path === recipe?.path ? 'Close recipe' : 'Open recipe'}
            </button>
          </li>
        )}
      </ShortList>
      {recipe?.reading && <Reading {...recipe.reading} agreed={recipe.agreed} />}
    </Section>
  );
}

function Reading(props: NonNullable<RecipeInUse['reading']> & { agreed: boolean }): ReactElement {
  const { notes, missing, missingParameters: ids, agreed } = props;
  const needed = missing.filter(({ role }) => role !== 'parameters');
  return (
    <>
      {needed.length > 0 && (
        <div className="callout warning">
          <strong>Drop the files that it names</strong>
          <MissingFiles label="Missing files" files={needed} />
          <p className="muted">They are matched by name. Other features and labels can take their place.</p>
        </div>
      )}
      {ids.length > 0 && (
        <div className={`callout ${agreed ? '' : 'warning'}`}>
          <strong>No file holds {firstFew(ids, IDS_QUOTED)}</strong>
          <MissingFiles
            label="Missing parameter files"
            files={missing.filter((file) => !needed.includes(file))}
          />
          <label className="option">
            <input
              type="checkbox"
              checked={agreed}
              onChange={({ target }) => agreeToInitialise(target.checked)}
            />
            Initialise missing parameters
          </label>
        </div>
      )}
      <ShortList label="Notes on the recipe" items={notes} first={4}>
        {(note) => (
          <li key={note} className="note">
            {note}
          </li>
        )}
      </ShortList>
    </>
  );
}

function MissingFiles({ label, files }: { label: string; files: readonly NamedFile[] }): ReactElement {
  return (
    <ul aria-label={label}>
      {files.map(({ path, role, line }) => (
        <li key={`${role} ${path}`} title={path}>
          {baseName(path)} <span className="muted">{`${role}, line ${line}`}</span>
        </li>
      ))}
    </ul>
  );
}
