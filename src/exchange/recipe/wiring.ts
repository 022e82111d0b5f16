// A DAGLayer's connections. NERV lets several of these faults pass, and then trains another network.
import type { Field } from './lua/field.ts';
import { RecipeFault } from './lua/values.ts';

/** What wiring needs to know of a layer, or of the graph itself. */
export interface Ports {
  readonly id: string;
  readonly line: number;
  readonly dimIn: readonly number[];
  readonly dimOut: readonly number[];
}

export interface End<Member> {
  /** Absent for a port of the graph itself. */
  readonly layer?: Member;
  /** From 0. */
  readonly port: number;
  readonly text: string;
}

export interface Link<Member> {
  readonly from: End<Member>;
  readonly to: End<Member>;
  readonly line: number;
}

const END = /^\s*(<input>|<output>|[^[\]]*?)\s*\[\s*(\d+)\s*\]\s*$/;
export const LAYER_ID = /^\w+$/;

export class Wiring<Member extends Ports> {
  readonly #graph: Ports;
  /** By the text of the end that they lead to. */
  readonly #links = new Map<string, Link<Member>>();
  readonly #sources = new Set<string>();

  /** Checks what NERV checks when it builds a graph. */
  constructor(graph: Ports, connections: Field, find: (id: string) => Member | undefined) {
    this.#graph = graph;
    const fansOut = (from: string): string =>
      `In "${graph.id}", ${from} feeds two ports, which takes a Combiner`;
    for (const [source, target] of connections.entries(fansOut)) {
      const { line } = target;
      const [from, to] = [this.#end(source, 'from', line, find), this.#end(target.text(), 'to', line, find)];
      if (this.#sources.has(from.text)) throw new RecipeFault(line, `${fansOut(from.text)}.`);
      this.#add({ from, to, line });
    }
  }

  get size(): number {
    return this.#links.size;
  }

  /** The link into a port of a member, or into an output of the graph. */
  into(layer: Member | undefined, port: number): Link<Member> {
    return this.#links.get(portText(layer?.id ?? '<output>', port))!;
  }

  /** Checks what NERV checks in `init`, and gives the members, each after those that feed it. */
  order(): Member[] {
    const members = new Set(
      [...this.#links.values()]
        .flatMap(({ from, to }) => [from.layer, to.layer])
        .filter((layer) => layer !== undefined),
    );
    this.#requireConnected('<input>', this.#graph.dimIn, this.#sources, 'feeds nothing', this.#graph.line);
    this.#requireConnected(
      '<output>',
      this.#graph.dimOut,
      this.#links,
      'is fed by nothing',
      this.#graph.line,
    );
    for (const { id, dimIn, dimOut } of members) {
      this.#requireConnected(id, dimIn, this.#links, 'is an input that nothing feeds', this.#graph.line);
      this.#requireConnected(id, dimOut, this.#sources, 'is an output that feeds nothing', this.#graph.line);
    }
    const [sorted, open] = [new Set<Member>(), new Set<Member>()];
    const visit = (layer: Member): void => {
      open.add(layer);
      for (const port of layer.dimIn.keys()) {
        const { from, to, line } = this.into(layer, port);
        if (!from.layer || sorted.has(from.layer)) continue;
        if (open.has(from.layer))
          throw this.#fault(line, `${from.text} to ${to.text} closes a loop. Remove a connection.`);
        visit(from.layer);
      }
      sorted.add(layer);
    };
    for (const layer of members) if (!sorted.has(layer)) visit(layer);
    return [...sorted];
  }

  #end(
    written: string,
    side: 'from' | 'to',
    line: number,
    find: (id: string) => Member | undefined,
  ): End<Member> {
    const [, id, number] = END.exec(written.slice(0, 200)) ?? [];
    if (id === undefined)
      throw this.#fault(line, `"${written}" names no port. Write it as in "${written}[1]".`);
    const text = portText(id, Number(number) - 1);
    const own = side === 'from' ? '<input>' : '<output>';
    if (id !== own && /^<(in|out)put>$/.test(id))
      throw this.#fault(line, `${text} is on the wrong side of "=". Swap the ends.`);
    if (id !== own && !LAYER_ID.test(id)) {
      throw this.#fault(
        line,
        `NERV would misread ${text}. Name layers with letters, digits and underscores alone.`,
      );
    }
    const layer = id === own ? undefined : find(id);
    if (id !== own && !layer) {
      throw this.#fault(
        line,
        `${text} names a layer that sub_layers lacks. Define "${id}" in an earlier call than the graph.`,
      );
    }
    const end = { layer, port: Number(number) - 1, text };
    const count = this.#widths(end, side).length;
    if (end.port >= 0 && end.port < count) return end;
    const kind = (side === 'from') === Boolean(layer) ? 'dim_out' : 'dim_in';
    throw this.#fault(
      line,
      `there is no port ${text}: ${kind} of "${(layer ?? this.#graph).id}" lists ${count}, counted from 1.`,
    );
  }

  #widths({ layer }: End<Member>, side: 'from' | 'to'): readonly number[] {
    if (layer) return side === 'from' ? layer.dimOut : layer.dimIn;
    return side === 'from' ? this.#graph.dimIn : this.#graph.dimOut;
  }

  #add(link: Link<Member>): void {
    const { from, to, line } = link;
    if (!from.layer && !to.layer) {
      throw this.#fault(
        line,
        `${from.text} goes straight to ${to.text}. Put a Combiner with lambda = {1} between them.`,
      );
    }
    const rival = this.#links.get(to.text);
    if (rival) {
      throw this.#fault(
        line,
        `${to.text} is fed by both ${rival.from.text} (line ${rival.line}) and ${from.text}. Add them with a Combiner.`,
      );
    }
    const [given, taken] = [this.#widths(from, 'from')[from.port], this.#widths(to, 'to')[to.port]];
    if (given !== taken)
      throw this.#fault(line, `${from.text} is ${given} wide, but ${to.text} is ${taken}. Make them agree.`);
    this.#links.set(to.text, link);
    this.#sources.add(from.text);
  }

  #requireConnected(
    id: string,
    widths: readonly number[],
    used: { has(text: string): boolean },
    problem: string,
    line: number,
  ): void {
    const port = widths.findIndex((_, i) => !used.has(portText(id, i)));
    if (port >= 0) throw this.#fault(line, `${portText(id, port)} ${problem}. Connect it.`);
  }

  #fault(line: number, problem: string): RecipeFault {
    return new RecipeFault(line, `In "${this.#graph.id}", ${problem}`);
  }
}

/** `port` counts from 0. */
export function portText(id: string, port: number): string {
  return `${id}[${port + 1}]`;
}
