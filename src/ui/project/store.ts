import { create } from 'zustand';
import { defaultProject } from '../../train/presets.ts';
import type { Project } from '../../train/project.ts';

/** The document. Everything in it has passed its schema. */
export const useProject = create<Project>(defaultProject);
