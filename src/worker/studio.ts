// The protocol between the page and its worker: the page calls the methods of these members through comlink.
import { Benchmarker } from './benchmark.ts';
import { Combiner } from './combiner.ts';
import { DataDesk } from './data/desk.ts';
import { Lens } from './lens.ts';
import { ModelDesk } from './models/desk.ts';
import { ProjectDesk } from './projects/desk.ts';
import { RunDesk } from './runs/desk.ts';

export class Studio {
  readonly data: DataDesk;
  readonly runs: RunDesk;
  readonly combiner: Combiner;
  readonly models: ModelDesk;
  readonly lens: Lens;
  readonly benchmark = new Benchmarker();
  readonly projects: ProjectDesk;

  constructor(pageUrl: string) {
    this.data = new DataDesk(pageUrl);
    this.combiner = new Combiner(pageUrl);
    this.runs = new RunDesk(this.data);
    this.models = new ModelDesk(this.data, this.runs);
    this.projects = new ProjectDesk(this.runs);
    this.lens = new Lens(this.data, this.runs);
  }
}
