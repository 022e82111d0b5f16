// The protocol between the page and its worker: the page calls the methods of these members through comlink.
import { Benchmarker } from './benchmark.ts';
import { Combiner } from './combiner.ts';
import { DataService } from './data/service.ts';
import { Inspector } from './inspector.ts';
import { ModelService } from './models/service.ts';
import { ProjectService } from './projects/service.ts';
import { RunService } from './runs/service.ts';

export class Studio {
  readonly data: DataService;
  readonly runs: RunService;
  readonly combiner = new Combiner();
  readonly models: ModelService;
  readonly inspector: Inspector;
  readonly benchmark = new Benchmarker();
  readonly projects: ProjectService;

  constructor(pageUrl: string) {
    this.data = new DataService(pageUrl);
    this.runs = new RunService(this.data);
    this.models = new ModelService(this.data, this.runs);
    this.projects = new ProjectService(this.runs);
    this.inspector = new Inspector(this.data, this.runs);
  }
}
