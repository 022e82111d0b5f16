import type { ReactElement } from 'react';
import { ModelSection } from './model-section.tsx';
import { RecipeSection } from './recipe-section.tsx';

export default function Openings(): ReactElement {
  return (
    <>
      <RecipeSection />
      <ModelSection />
    </>
  );
}
