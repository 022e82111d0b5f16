import { create } from 'zustand';
import { messageOf } from '../../base/errors.ts';
import type { DataProgress } from '../../data/check/report.ts';
import type { SetName } from '../../data/config.ts';
import type { ErrorRates } from '../../inference/error-rates.ts';
import type { Cell, Summary, Tally } from '../../inference/results.ts';
import type { Example } from '../../worker/models/example.ts';
import type { KeywordResults } from '../../worker/models/review.ts';
import type { DecodingChoice, TranscriptResults } from '../../worker/models/transcripts.ts';
import { useCheck } from '../check/store.ts';
import { type RunState, useRun } from '../run/store.ts';
import { currentSubject, jobOnData } from '../run/subject.ts';
import { describeWeights } from '../run/describe.ts';
import { showProblem } from '../shell/notices.ts';
import { usePanel } from '../shell/panel-store.ts';
import { callWorker, followWorker } from '../worker-client.ts';

interface ResultsState {
  /** Stands for the model and the data that the rest is about. */
  readonly about?: string;
  readonly set?: SetName;
  readonly progress?: DataProgress;
  readonly problem?: string;
  readonly summary?: Summary;
  readonly transcripts?: TranscriptResults;
  readonly keywords?: KeywordResults;
  /** Whether the model has been trained on its cv set too. */
  readonly finishedOnAll?: boolean;
  /** Whether the data is that of the model's run. Of any other, it is not known what the model has seen. */
  readonly sameData?: boolean;
  /** A recogniser's, on each set that has been scored with these weights and this decoding. */
  readonly rates?: Partial<Record<SetName, ErrorRates>>;
  /** Which weights the summary is of, such as "Run 2, step 300". */
  readonly weights?: string;
  /** A cell of the matrix, or a whole row, with the utterances that have frames in it. */
  readonly chosen?: { readonly cell: Partial<Cell>; readonly examples: readonly Tally[] };
  readonly shown?: { readonly utterance: Tally; readonly example: Example };
}

export const useResults = create<ResultsState>(() => ({}));

/** These stand for the request whose answer is wanted. */
let scoring: symbol | undefined;
let looking: symbol | undefined;

/** Stands for the current run's weights. Those of a run under way move on all the time, and are scored again only on request. */
export function weightsKey({ record, phase }: RunState): string | undefined {
  const moving = phase !== 'idle' && phase !== 'starting';
  return record && JSON.stringify([record.id, moving || [record.outcome, record.latest?.step]]);
}

export async function score(set: SetName, about: string, decoding?: DecodingChoice): Promise<void> {
  const record = useRun.getState().record!;
  const before = useResults.getState();
  const sameData =
    record.dataIdentity !== undefined && record.dataIdentity === useCheck.getState().result?.identity;
  const job = (scoring = looking = Symbol());
  const publish = (state: ResultsState): void => {
    if (job === scoring) useResults.setState({ about, set, ...state }, true);
  };
  const show = (progress: DataProgress): void => publish({ progress });
  show({ task: 'Opening the data', fraction: 0 });
  publish(
    await followWorker(show, (studio, onProgress) =>
      studio.models.review(currentSubject(), jobOnData(), set, onProgress, decoding),
    ).then(
      ({ step, ...found }) => {
        const weights = describeWeights(record, step);
        const others = before.about === about && before.weights === weights && before.rates;
        return { ...found, weights, sameData, rates: { ...others, [set]: found.transcripts?.evaluation } };
      },
      (error: unknown) => ({ problem: messageOf(error) }),
    ),
  );
}

export function cancelScoring(): void {
  scoring = undefined;
  useResults.setState({ progress: undefined });
  void callWorker((studio) => studio.models.cancel('review'));
}

/** Opens the first of its examples too. */
export function chooseCell(cell: Partial<Cell>): Promise<void> {
  return look(
    callWorker((studio) => studio.models.examples(cell)),
    (examples) => {
      useResults.setState({ chosen: { cell, examples } });
      if (examples.length > 0) void showUtterance(examples[0]);
      else useResults.setState({ shown: undefined });
    },
  );
}

export function showUtterance(utterance: Tally): Promise<void> {
  return look(
    callWorker((studio) => studio.models.example(utterance.id)),
    (example) => {
      useResults.setState({ shown: { utterance, example } });
      usePanel.setState({ enlarged: true });
    },
  );
}

function look<T>(coming: Promise<T>, take: (answer: T) => void): Promise<void> {
  const job = (looking = Symbol());
  return coming.then(
    (answer) => void (job === looking && take(answer)),
    (error: unknown) => void (job === looking && showProblem(error)),
  );
}
